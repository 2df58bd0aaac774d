// A double of NVRTC and hipRTC: g++ builds the kernels against kernel.h, in the folder that SOURCES names.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

struct Program {
  std::string source, log, code;
};

static std::string contentOf(const std::string &path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

#define BOTH(cuda, hip, ...)                                                  \
  extern "C" int hiprtc##hip(__VA_ARGS__) __attribute__((alias("nvrtc" #cuda))); \
  extern "C" int nvrtc##cuda(__VA_ARGS__)

BOTH(Version, Version, int *major, int *minor) { return *major = 0, *minor = 1, 0; }
BOTH(CreateProgram, CreateProgram, Program **program, const char *source, const char *, int, void *, void *) {
  return *program = new Program{source}, 0;
}
BOTH(DestroyProgram, DestroyProgram, Program **program) { return delete *program, 0; }
BOTH(GetProgramLogSize, GetProgramLogSize, Program *program, size_t *size) { return *size = program->log.size(), 0; }
BOTH(GetProgramLog, GetProgramLog, Program *program, char *log) { return program->log.copy(log, -1), 0; }
BOTH(GetCUBINSize, GetCodeSize, Program *program, size_t *size) { return *size = program->code.size(), 0; }
BOTH(GetCUBIN, GetCode, Program *program, char *code) { return program->code.copy(code, -1), 0; }

BOTH(CompileProgram, CompileProgram, Program *program, int count, const char **options) {
  // The architecture comes last. Without one, GPUs of different kinds would share an entry of the kernel cache.
  if (count == 0 || !(strstr(options[count - 1], "=sm_") || strstr(options[count - 1], "=gfx"))) return 5;
  std::string defines;
  for (int i = 0; i < count; i++) {
    if (!strncmp(options[i], "-D", 2)) defines += std::string(" '") + options[i] + "'";
  }
  // The ranks of a job compile the same program at once. One does the work, and the others wait for its result.
  std::string folder = getenv("DOUBLE_FOLDER") + ("/kernels-" + std::to_string(std::hash<std::string>()(defines + program->source)));
  std::filesystem::create_directories(folder);
  int lock = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  flock(lock, LOCK_EX);
  std::ofstream(folder + "/kernels.cpp") << program->source << "\n";
  // The preprocessor runs first, so that kernels which macros define get launchers, and kernel.h meets no such macro.
  std::string script = "cd " + folder + " && exec 2>log && g++ -E -P '-D__launch_bounds__(...)='" + defines +
                       " kernels.cpp >plain && tr '\\n' ' ' <plain | grep -oE '__global__ +void +\\w+' |"
                       " sed -E 's/.* (\\w+)/LAUNCHER(\\1)/' | cat plain - >all.cpp && g++ -std=c++20 -O1 -shared -fPIC"
                       " -fno-strict-aliasing -Wl,-Bsymbolic -D__global__= -include " SOURCES "/kernel.h all.cpp -o code";
  int status = std::filesystem::exists(folder + "/code") ? 0 : system(script.c_str());
  program->log = contentOf(folder + "/log");
  program->code = contentOf(folder + "/code");
  close(lock);
  return status == 0 ? 0 : 6;
}
