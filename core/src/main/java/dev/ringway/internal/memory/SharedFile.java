package dev.ringway.internal.memory;

import dev.ringway.DataType;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/**
 * Shared memory without a name. The file is unlinked as it is opened, so a crash leaves nothing behind, and another
 * process of the same user reaches it through {@code /proc/PID/fd}. Any thread may use one.
 *
 * <pre>
 *    0  nonce     lets a process that opens the descriptor check that this is the right file
 *    8  retired   set once the owner has no more use for the body
 * 4096  body
 * </pre>
 */
public final class SharedFile implements AutoCloseable {
    /** What another process needs to map the file. */
    public record Handle(long pid, int descriptor, long nonce, long bodyBytes) {
        public static Handle of(byte[] bytes) throws IOException {
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
            return new Handle(in.readLong(), in.readInt(), in.readLong(), in.readLong());
        }

        public byte[] toBytes() {
            return ByteBuffer.allocate(28)
                    .putLong(pid)
                    .putInt(descriptor)
                    .putLong(nonce)
                    .putLong(bodyBytes)
                    .array();
        }
    }

    private static final int HEADER_BYTES = 4096;
    private static final int RETIRED_AT = 8;
    private static final Path OWN_PROCESS = Path.of("/proc/self");

    private final Handle handle;
    private final Arena arena;
    private final ByteBuffer header;
    private final HostBuffer body;
    private final FileChannel channel;

    private SharedFile(Handle handle, FileChannel channel) throws IOException {
        this.handle = handle;
        this.channel = channel;
        this.arena = Arena.ofShared();
        MemorySegment whole = map(channel, HEADER_BYTES + handle.bodyBytes(), arena);
        this.header = whole.asSlice(0, HEADER_BYTES).asByteBuffer().order(ByteOrder.nativeOrder());
        this.body = HostBuffer.wrap(whole.asSlice(HEADER_BYTES), DataType.INT8);
    }

    /** Maps a file on a thread of its own, because the JDK leaks the mapping if its thread is interrupted meanwhile. */
    private static MemorySegment map(FileChannel channel, long bytes, Arena arena) throws IOException {
        FutureTask<MemorySegment> mapping =
                new FutureTask<>(() -> channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena));
        Thread thread = Threads.daemon("ringway-map").start(mapping);
        if (!Uninterruptibles.await(Duration.ofMinutes(1), thread::join)) {
            throw new IOException("mapping it takes over a minute");
        }
        if (mapping.state() != Future.State.SUCCESS) {
            throw new IOException("it cannot be mapped: " + mapping.exceptionNow(), mapping.exceptionNow());
        }
        return mapping.resultNow();
    }

    /** Makes a zeroed file whose pages are all reserved, so that touching them cannot fault when the folder fills. */
    public static SharedFile create(Path folder, long bodyBytes) throws IOException {
        long nonce = new SecureRandom().nextLong();
        String name = "ringway-" + HexFormat.of().toHexDigits(nonce);
        FileChannel channel = FileChannel.open(
                folder.resolve(name),
                Set.of(
                        StandardOpenOption.CREATE_NEW,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        try {
            reserve(channel, HEADER_BYTES + bodyBytes);
            SharedFile file = new SharedFile(
                    new Handle(ProcessHandle.current().pid(), descriptorOf(name), nonce, bodyBytes), channel);
            file.header.putLong(0, nonce);
            return file;
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    /** Maps another process's file, and fails unless it is the one that the handle describes. */
    public static SharedFile open(Handle handle) throws IOException {
        Path process = Path.of("/proc", Long.toString(handle.pid()));
        Path descriptor = process.resolve("fd").resolve(Integer.toString(handle.descriptor()));
        if (!Files.getOwner(process).equals(Files.getOwner(OWN_PROCESS))) {
            throw new IOException("process " + handle.pid() + " belongs to another user");
        }
        if (!Files.readSymbolicLink(descriptor)
                .toString()
                .contains(HexFormat.of().toHexDigits(handle.nonce()))) {
            throw new IOException(descriptor + " is another file");
        }
        try (FileChannel channel = FileChannel.open(descriptor, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            ByteBuffer nonce = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.nativeOrder());
            channel.read(nonce, 0);
            if (nonce.getLong(0) != handle.nonce() || channel.size() != HEADER_BYTES + handle.bodyBytes()) {
                throw new IOException(descriptor + " is another file");
            }
            return new SharedFile(handle, channel);
        }
    }

    private static void reserve(FileChannel channel, long bytes) throws IOException {
        ByteBuffer zeros = ByteBuffer.allocate((int) Math.min(bytes, 256 << 10));
        for (long at = 0; at < bytes; ) {
            at += channel.write(zeros.clear().limit((int) Math.min(bytes - at, zeros.capacity())), at);
        }
    }

    private static int descriptorOf(String name) throws IOException {
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(OWN_PROCESS.resolve("fd"))) {
            List<Path> listed = new ArrayList<>();
            descriptors.forEach(listed::add);
            // A new descriptor is usually among the highest.
            for (Path descriptor : listed.reversed()) {
                if (targetOf(descriptor).contains(name)) {
                    return Integer.parseInt(descriptor.getFileName().toString());
                }
            }
        }
        throw new IOException("/proc/self/fd does not list " + name);
    }

    private static String targetOf(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (IOException closedMeanwhile) {
            return "";
        }
    }

    public Handle handle() {
        return handle;
    }

    public MemorySegment body() {
        return body.segment();
    }

    /** Returns the body as a buffer of bytes. */
    public HostBuffer buffer() {
        return body;
    }

    /** Returns whether the owner has finished with the file, so that a mapping of it may be dropped. */
    public boolean isRetired() {
        return header.getLong(RETIRED_AT) != 0;
    }

    /** Gives up the descriptor: the mapping stays, but the handle no longer works. */
    public void seal() {
        try {
            channel.close();
        } catch (IOException e) {
            Log.debug("closing a shared file", e);
        }
    }

    /** Closes the owner's file and frees its pages even if others have them mapped. Nobody may be reading them. */
    void retire() {
        header.putLong(RETIRED_AT, 1);
        arena.close();
        try {
            channel.truncate(HEADER_BYTES);
        } catch (IOException e) {
            Log.debug("the pages stay until the last rank unmaps them", e);
        }
        seal();
    }

    @Override
    public void close() {
        arena.close();
        seal();
    }
}
