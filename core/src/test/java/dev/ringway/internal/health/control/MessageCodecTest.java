package dev.ringway.internal.health.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.ringway.internal.health.monitor.MonitorMessage;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MessageCodecTest {
    @Test
    void theSamplesCoverEveryKind() {
        Stream<Object> kinds = SampleMessages.ALL.stream()
                .flatMap(message -> message instanceof ControlMessage.Envelope envelope
                        ? Stream.of(message, envelope.message())
                        : Stream.of(message));
        assertThat(kinds.<Class<?>>map(Object::getClass))
                .contains(ControlMessage.class.getPermittedSubclasses())
                .contains(MonitorMessage.OfRound.class.getPermittedSubclasses())
                .containsAll(Stream.of(MonitorMessage.class.getPermittedSubclasses())
                        .filter(Class::isRecord)
                        .toList());
    }

    @Test
    void decodesWhatItEncodes() throws IOException {
        for (ControlMessage message : SampleMessages.ALL) {
            assertThat(MessageCodec.decode(ByteBuffer.wrap(MessageCodec.encode(message))))
                    .usingRecursiveComparison()
                    .withEqualsForType(Object::equals, InetSocketAddress.class)
                    .isEqualTo(message);
        }
    }

    @Test
    void damageGivesAMessageOrAnIoException() {
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 20_000; round++) {
            byte[] bytes = MessageCodec.encode(SampleMessages.ALL.get(random.nextInt(SampleMessages.ALL.size())));
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            Throwable thrown = catchThrowable(
                    () -> MessageCodec.decode(ByteBuffer.wrap(bytes, 0, bytes.length - random.nextInt(2))));
            assertThat(thrown == null || thrown instanceof IOException)
                    .as("%s", thrown)
                    .isTrue();
        }
    }
}
