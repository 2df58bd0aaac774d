package dev.ringway.internal.support.tls;

import dev.ringway.internal.support.ByteStream;
import java.io.IOException;
import java.io.Serial;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;

/**
 * Runs an {@link SSLEngine} over a channel. Reads and writes take the TLS handshake along, and move no bytes until it
 * has ended. One thread at a time uses it.
 *
 * <p>It sends no {@code close_notify}. Every message has a length, and a goodbye tells an orderly close from a cut.
 */
public final class TlsStream implements ByteStream {
    /** The first byte that a TLS client sends. */
    public static final byte FIRST_BYTE = 0x16;

    private static final String EXPORTER_LABEL = "EXPORTER-Channel-Binding";
    private static final int RECORD_BYTES = 16 << 10;

    /** The other end has answered in the clear. */
    public static final class ClearTextException extends ProtocolException {
        @Serial
        private static final long serialVersionUID = 1;

        /** The first byte of that answer. */
        public final byte first;

        ClearTextException(byte first) {
            super("the other end does not speak TLS");
            this.first = first;
        }
    }

    private final ByteChannel channel;
    private final SSLEngine engine;
    private final int packetBytes;
    private final ByteBuffer nothing = ByteBuffer.allocate(0);

    // Each of these holds the bytes between its position and its limit.
    private ByteBuffer received;
    private ByteBuffer unsent;
    private final ByteBuffer decrypted;

    private boolean heardAny;
    private boolean established;

    /** Whether what is left in {@link #received} is less than a record. */
    private boolean needsMore = true;

    /**
     * Starts a handshake.
     *
     * @param alreadyRead what has been read from the channel before
     */
    TlsStream(ByteChannel channel, SSLEngine engine, ByteBuffer alreadyRead) throws SSLException {
        this.channel = channel;
        this.engine = engine;
        this.packetBytes = engine.getSession().getPacketBufferSize();
        this.heardAny = alreadyRead.hasRemaining();
        this.received = ByteBuffer.allocate(packetBytes).put(alreadyRead).flip();
        this.unsent = ByteBuffer.allocate(packetBytes).flip();
        this.decrypted = ByteBuffer.allocate(packetBytes).flip();
        engine.beginHandshake();
    }

    @Override
    public void reserve(int bytes) {
        int capacity = Math.ceilDiv(bytes, RECORD_BYTES) * packetBytes;
        received = ByteBuffer.allocate(capacity).put(received).flip();
        unsent = ByteBuffer.allocate(capacity).put(unsent).flip();
    }

    public boolean isEstablished() {
        return established;
    }

    /** Returns bytes that both ends of this session, and nobody else, can derive, as RFC 9266 defines them. */
    public byte[] channelBinding() throws SSLException {
        return ((ExtendedSSLSession) engine.getSession()).exportKeyingMaterialData(EXPORTER_LABEL, new byte[0], 32);
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        int before = into.position();
        decrypt(into);
        if (into.position() == before && needsMore) {
            if (!receive()) {
                return -1;
            }
            decrypt(into);
        }
        return into.position() == before && engine.isInboundDone() ? -1 : into.position() - before;
    }

    private boolean receive() throws IOException {
        int count;
        received.compact();
        try {
            count = channel.read(received);
        } finally {
            received.flip();
        }
        if (count > 0 && !heardAny) {
            heardAny = true;
            // A record starts with its type, which is below any letter.
            if (received.get(0) >= 'A') {
                throw new ClearTextException(received.get(0));
            }
        }
        needsMore = count <= 0;
        return count >= 0;
    }

    /** Decrypts whole records until a buffer is full. A record goes straight into it if it fits. */
    private void decrypt(ByteBuffer into) throws IOException {
        while (into.hasRemaining()) {
            if (decrypted.hasRemaining()) {
                int bytes = Math.min(decrypted.remaining(), into.remaining());
                into.put(into.position(), decrypted, decrypted.position(), bytes)
                        .position(into.position() + bytes);
                decrypted.position(decrypted.position() + bytes);
            } else if (needsMore || !unwrap(into)) {
                return;
            }
        }
    }

    private boolean unwrap(ByteBuffer into) throws IOException {
        SSLEngineResult result;
        try {
            result = engine.unwrap(received, into);
            if (result.getStatus() == SSLEngineResult.Status.BUFFER_OVERFLOW) {
                result = engine.unwrap(received, decrypted.clear());
                decrypted.flip();
            }
            noteProgress(result);
            flush();
        } catch (SSLException e) {
            decrypted.limit(0);
            sendAlert(e);
            throw e;
        }
        needsMore = result.getStatus() == SSLEngineResult.Status.BUFFER_UNDERFLOW || !received.hasRemaining();
        return result.bytesConsumed() > 0;
    }

    /** Tells the other end why this one gives up, such as a certificate that it does not trust. */
    private void sendAlert(SSLException cause) {
        try {
            flush();
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
    }

    private void noteProgress(SSLEngineResult result) {
        established |= result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.FINISHED;
        if (result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_TASK) {
            for (Runnable task = engine.getDelegatedTask(); task != null; task = engine.getDelegatedTask()) {
                task.run();
            }
        }
    }

    @Override
    public int write(ByteBuffer from) throws IOException {
        if (!flush() || !established) {
            return 0;
        }
        int before = from.position();
        wrap(from);
        flush();
        return from.position() - before;
    }

    /** Encrypts as many records as fit. The buffer for them must be empty. */
    private void wrap(ByteBuffer from) throws SSLException {
        unsent.clear();
        try {
            do {
                SSLEngineResult result = engine.wrap(from, unsent);
                if (result.getStatus() == SSLEngineResult.Status.CLOSED && from.hasRemaining()) {
                    throw new SSLException("the TLS session has ended");
                }
                noteProgress(result);
            } while (from.hasRemaining() && unsent.remaining() >= packetBytes);
        } finally {
            unsent.flip();
        }
    }

    /** Also sends what the engine has to say by itself, in the handshake and when it renews its keys. */
    @Override
    public boolean flush() throws IOException {
        while (true) {
            if (unsent.hasRemaining()) {
                channel.write(unsent);
            }
            if (unsent.hasRemaining() || engine.getHandshakeStatus() != SSLEngineResult.HandshakeStatus.NEED_WRAP) {
                return !unsent.hasRemaining();
            }
            wrap(nothing);
        }
    }

    @Override
    public boolean holdsInput() {
        return decrypted.hasRemaining() || !needsMore;
    }

    @Override
    public boolean isOpen() {
        return channel.isOpen();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
