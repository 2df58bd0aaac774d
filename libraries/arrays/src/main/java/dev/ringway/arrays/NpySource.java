package dev.ringway.arrays;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** The bytes of one array in the {@code .npy} format: a file of its own, or a member of a {@code .npz} archive. */
abstract class NpySource implements Closeable {
    private static final String SUFFIX = ".npy";

    /** Opens an archive's array of some name or, for no name, the only array of a file. */
    static NpySource open(Path file, @Nullable String name) throws IOException {
        if (!isArchive(file)) {
            if (name != null) {
                throw new IOException("it is not a .npz archive, so its array has no name");
            }
            return new Plain(FileChannel.open(file));
        }
        List<String> names = namesIn(file);
        if (name == null && names.size() != 1) {
            throw new IOException("it is a zip archive; name one of its arrays, " + names);
        }
        String chosen = name == null ? names.getFirst() : names.contains(name) ? name : withoutSuffix(name);
        if (!names.contains(chosen)) {
            throw new IOException("the archive has no such array, only " + names);
        }
        return new Member(openArchive(file), chosen + SUFFIX);
    }

    /** Returns the names of an archive's arrays. */
    static List<String> namesIn(Path file) throws IOException {
        if (!isArchive(file)) {
            throw new IOException("it is not a .npz archive");
        }
        try (ZipFile archive = openArchive(file)) {
            // The archiver of macOS adds a hidden twin of each file.
            return archive.stream()
                    .map(ZipEntry::getName)
                    .filter(entry -> entry.endsWith(SUFFIX) && !entry.startsWith("__MACOSX/"))
                    .map(NpySource::withoutSuffix)
                    .toList();
        }
    }

    private static String withoutSuffix(String name) {
        return name.endsWith(SUFFIX) ? name.substring(0, name.length() - SUFFIX.length()) : name;
    }

    private static boolean isArchive(Path file) throws IOException {
        CollectiveIo.requireNoSpecialFile(file);
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(2), ISO_8859_1).equals("PK");
        }
    }

    private static ZipFile openArchive(Path file) throws IOException {
        try {
            return new ZipFile(file.toFile());
        } catch (ZipException | EOFException e) {
            throw new IOException("it is a zip archive that is truncated or damaged (" + e.getMessage() + ")", e);
        }
    }

    abstract long size() throws IOException;

    /** Fills a buffer, whose position is 0, from some position. Reading forwards is quickest. */
    abstract void read(ByteBuffer bytes, long position) throws IOException;

    /** Checks the checksum, if there is one, which takes reading everything. */
    void verify() throws IOException {}

    private static final class Plain extends NpySource {
        private final FileChannel file;

        Plain(FileChannel file) {
            this.file = file;
        }

        @Override
        long size() throws IOException {
            return file.size();
        }

        @Override
        void read(ByteBuffer bytes, long position) throws IOException {
            while (bytes.hasRemaining()) {
                if (file.read(bytes, position + bytes.position()) < 0) {
                    throw new EOFException("it was truncated while it was being read");
                }
            }
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }

    /** Skipping costs nothing in a stored member. In a compressed one it takes inflating what is skipped. */
    private static final class Member extends NpySource {
        private final ZipFile archive;
        private final ZipEntry entry;
        private InputStream in = InputStream.nullInputStream();
        private long next = Long.MAX_VALUE;

        Member(ZipFile archive, String name) {
            this.archive = archive;
            this.entry = archive.getEntry(name);
        }

        @Override
        long size() {
            return entry.getSize();
        }

        @Override
        void read(ByteBuffer bytes, long position) throws IOException {
            try {
                if (position < next) {
                    in.close();
                    in = archive.getInputStream(entry);
                    next = 0;
                }
                in.skipNBytes(position - next);
                next = position + bytes.remaining();
                if (bytes.put(in.readNBytes(bytes.remaining())).hasRemaining()) {
                    throw new EOFException("it ends early");
                }
            } catch (ZipException | EOFException e) {
                throw damaged(e);
            }
        }

        @Override
        void verify() throws IOException {
            try (CheckedInputStream whole = new CheckedInputStream(archive.getInputStream(entry), new CRC32())) {
                whole.transferTo(OutputStream.nullOutputStream());
                if (whole.getChecksum().getValue() != entry.getCrc()) {
                    throw new ZipException("its checksum is wrong");
                }
            } catch (ZipException | EOFException e) {
                throw damaged(e);
            }
        }

        private IOException damaged(IOException cause) {
            return new IOException("its member " + entry.getName() + " is damaged (" + cause.getMessage() + ")", cause);
        }

        @Override
        public void close() throws IOException {
            archive.close();
        }
    }
}
