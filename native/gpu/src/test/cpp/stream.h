// A stream of the double: a thread that runs closures in order, so that missing ordering shows as wrong data.
#pragma once
#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

using Job = std::function<void()>;
using Graph = std::vector<Job>;

struct Stream {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Job> jobs;
  std::atomic<long> unfinished{0};
  Graph *capture = nullptr;

  Stream();
  void push(Job job);
};

// Returns the stream of a handle, of which 0 is the default one.
Stream *streamOf(void *handle);

// Returns the device that the calling thread has made current, or -1.
int currentDevice();

// Tells the driver of memory that another library has allocated on the current device, or with 0 bytes has freed.
void track(char *address, size_t bytes);

// Returns the number in a variable, or a default.
int setting(const char *name, int otherwise);
