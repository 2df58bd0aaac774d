package dev.ringway.internal.config;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Variables;
import dev.ringway.internal.support.net.Credentials;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;

/**
 * The owner-only folder {@code ~/.ringway}, which holds the user's token and the invitations of MPI launchers' jobs.
 */
public final class UserFolder {
    private final Path folder;

    public UserFolder(Variables variables) {
        folder = Path.of(requireNonNullElse(variables.get("HOME"), System.getProperty("user.home")), ".ringway");
    }

    /** Returns {@code RINGWAY_TOKEN}, or else the user's token, which is made on first use. */
    public static String token(Variables variables) {
        String given = variables.get("RINGWAY_TOKEN");
        UserFolder home = new UserFolder(variables);
        try {
            return given != null ? given : home.token();
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "RINGWAY_TOKEN is not set, and the token in " + home.folder + " cannot be used (" + e
                            + "); set RINGWAY_TOKEN to the same secret on all ranks",
                    e);
        }
    }

    private String token() throws IOException {
        Path file = file("token");
        if (!Files.exists(file)) {
            Path draft = draft((Credentials.newToken() + "\n").getBytes(US_ASCII));
            try {
                // Unlike a rename, a link never replaces the token that another rank has just made.
                Files.createLink(file, draft);
            } catch (FileAlreadyExistsException madeByAnother) {
                Log.debug("another process has made " + file);
            } finally {
                Files.delete(draft);
            }
        }
        PosixFileAttributeView posix = Files.getFileAttributeView(file, PosixFileAttributeView.class);
        if (posix != null
                && !PosixFilePermissions.toString(posix.readAttributes().permissions())
                        .endsWith("------")) {
            throw new IOException("other users have access to it: run chmod 600 " + file);
        }
        String token = Variables.trim(read(file));
        if (token.isEmpty()) {
            throw new IOException("it is empty: delete " + file);
        }
        return token;
    }

    private static String read(Path file) throws IOException {
        try {
            return Files.readString(file);
        } catch (CharacterCodingException e) {
            throw new IOException("it is not UTF-8 text; save " + file + " as that, not as UTF-16", e);
        }
    }

    public Path file(String name) {
        return folder.resolve(name);
    }

    /** Writes an owner-only file under a temporary name. */
    public Path draft(byte[] content) throws IOException {
        if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } else {
            Files.createDirectories(folder);
        }
        return Files.write(Files.createTempFile(folder, "draft-", ""), content);
    }
}
