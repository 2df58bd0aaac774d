package example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.ringway.CollectiveException;
import dev.ringway.spi.Backend;
import dev.ringway.spi.BackendContext;
import dev.ringway.spi.BackendProvider;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Offers {@code RINGWAY_BACKEND=noticeboard}. Ringway finds it through {@code META-INF/services}. */
public final class NoticeBoardProvider implements BackendProvider {
    @Override
    public String name() {
        return "noticeboard";
    }

    /** Rank 0 makes a file and tells the others its name, and deletes it once they have all mapped it. */
    @Override
    public Backend open(BackendContext context) {
        try {
            Path own = context.rank() == 0 ? Files.createTempFile("noticeboard", null) : null;
            try {
                byte[] name = own == null ? new byte[0] : own.toString().getBytes(UTF_8);
                return join(context, Path.of(new String(context.allGather(name).getFirst(), UTF_8)));
            } finally {
                if (own != null) {
                    Files.delete(own);
                }
            }
        } catch (IOException e) {
            throw new CollectiveException(
                    CollectiveException.Reason.BACKEND,
                    List.of(context.rank()),
                    "rank " + context.rank() + " cannot map the notice board, which needs all ranks on one host: " + e,
                    e);
        }
    }

    private static Backend join(BackendContext context, Path file) throws IOException {
        Arena arena = Arena.ofShared();
        try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
            MemorySegment board =
                    channel.map(FileChannel.MapMode.READ_WRITE, 0, NoticeBoard.bytesFor(context.size()), arena);
            context.allGather(new byte[0]);
            return new NoticeBoard(context.rank(), context.size(), board, arena);
        } catch (IOException | RuntimeException e) {
            arena.close();
            throw e;
        }
    }
}
