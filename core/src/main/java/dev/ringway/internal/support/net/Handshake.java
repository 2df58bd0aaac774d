package dev.ringway.internal.support.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.internal.support.Deadline;
import java.io.IOException;
import java.io.Serial;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.SecureRandom;

/**
 * Mutual proof of the token, which itself never travels. Numbers are big-endian. The first eight bytes in each direction
 * keep their meaning in every version.
 *
 * <pre>
 * hello      client   "RWAY", version (4), job (8), nonce (16)
 * challenge  server   "RWAY", version (4), job (8), nonce (16)
 * proof      client   HMAC-SHA256(token, 'c' hello challenge)
 * verdict    server   HMAC-SHA256(token, 's' hello challenge), or zeros if the proof was wrong
 * </pre>
 *
 * The client proves first, so a client without the token gets nothing against which to test guesses.
 */
public final class Handshake {
    /** The version of everything that ranks exchange, over sockets and through shared memory. */
    public static final int VERSION = 2;

    static final byte FIRST_BYTE = 'R';
    static final int HELLO_BYTES = 32;
    static final int PROOF_BYTES = 32;
    private static final int MAGIC = 0x52574159;

    /** The other end is a Ringway rank that this one cannot work with. */
    public static final class Rejection extends ProtocolException {
        @Serial
        private static final long serialVersionUID = 1;

        /** What differs. */
        public enum Kind {
            VERSION,
            JOB,
            TOKEN
        }

        private final Kind kind;

        Rejection(Kind kind, String message) {
            super(message);
            this.kind = kind;
        }

        public Kind kind() {
            return kind;
        }
    }

    private Handshake() {}

    /** Proves the token on a new connection, and then runs a task. A failure goes to the connection's listener. */
    public static void run(Connection connection, Credentials credentials, Runnable onProved) {
        Client client = new Client(credentials);
        connection.write(client.hello());
        connection.read(HELLO_BYTES, challenge -> {
            connection.write(client.proof(challenge));
            connection.read(PROOF_BYTES, verdict -> {
                client.check(verdict);
                onProved.run();
            });
        });
    }

    /** Proves the token on a new blocking connection, and returns the other end's job. */
    public static long run(BlockingConnection connection, Credentials credentials, Deadline deadline)
            throws IOException {
        Client client = new Client(credentials);
        connection.write(client.hello());
        ByteBuffer challenge = connection.read(HELLO_BYTES, deadline);
        connection.write(client.proof(challenge));
        client.check(connection.read(PROOF_BYTES, deadline));
        return challenge.getLong(8);
    }

    /** Refuses any version but this one. */
    public static void requireVersion(int version) throws Rejection {
        if (version != VERSION) {
            throw new Rejection(
                    Rejection.Kind.VERSION,
                    "it speaks Ringway protocol version " + version + " and this process speaks " + VERSION
                            + "; run the same Ringway release on all ranks");
        }
    }

    private static ByteBuffer greeting(long job) {
        byte[] nonce = new byte[16];
        new SecureRandom().nextBytes(nonce);
        return ByteBuffer.allocate(HELLO_BYTES)
                .putInt(MAGIC)
                .putInt(VERSION)
                .putLong(job)
                .put(nonce)
                .flip();
    }

    private static void requireMagic(ByteBuffer greeting) throws ProtocolException {
        if (greeting.getInt(0) != MAGIC) {
            throw new ProtocolException("the other end is not Ringway");
        }
    }

    private static byte[] sign(Credentials credentials, char side, ByteBuffer hello, ByteBuffer challenge) {
        byte[] message = ByteBuffer.allocate(1 + 2 * HELLO_BYTES)
                .put((byte) side)
                .put(hello.duplicate())
                .put(challenge.duplicate())
                .array();
        return Hmac.sha256(credentials.token().getBytes(UTF_8), message);
    }

    private static boolean matches(byte[] expected, ByteBuffer given) {
        byte[] bytes = new byte[PROOF_BYTES];
        given.get(bytes);
        return MessageDigest.isEqual(expected, bytes);
    }

    private static final class Client {
        private final Credentials credentials;
        private final ByteBuffer hello;
        private byte[] expected = {};

        Client(Credentials credentials) {
            this.credentials = credentials;
            this.hello = greeting(credentials.job());
        }

        ByteBuffer hello() {
            return hello.duplicate();
        }

        ByteBuffer proof(ByteBuffer challenge) throws ProtocolException {
            requireMagic(challenge);
            requireVersion(challenge.getInt(4));
            if (credentials.job() != Credentials.ANY_JOB && challenge.getLong(8) != credentials.job()) {
                throw new Rejection(Rejection.Kind.JOB, "it belongs to another job");
            }
            expected = sign(credentials, 's', hello, challenge);
            return ByteBuffer.wrap(sign(credentials, 'c', hello, challenge));
        }

        void check(ByteBuffer verdict) throws Rejection {
            if (!matches(expected, verdict)) {
                throw new Rejection(
                        Rejection.Kind.TOKEN,
                        "it has another token; set RINGWAY_TOKEN to the same secret on all ranks, or copy"
                                + " ~/.ringway/token from rank 0's host to the others");
            }
        }
    }

    /** The accepting end. Owned by one thread. */
    static final class Server {
        private final Credentials credentials;
        private final ByteBuffer hello;
        private final ByteBuffer challenge;
        private boolean proved;

        Server(Credentials credentials, ByteBuffer hello) throws ProtocolException {
            requireMagic(hello);
            this.credentials = credentials;
            this.hello = hello;
            this.challenge = greeting(credentials.job());
        }

        ByteBuffer challenge() {
            return challenge.duplicate();
        }

        ByteBuffer verdict(ByteBuffer proof) {
            proved = matches(sign(credentials, 'c', hello, challenge), proof) && hello.getInt(4) == VERSION;
            return ByteBuffer.wrap(proved ? sign(credentials, 's', hello, challenge) : new byte[PROOF_BYTES]);
        }

        boolean isProved() {
            return proved;
        }
    }
}
