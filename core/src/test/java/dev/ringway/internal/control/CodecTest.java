package dev.ringway.internal.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.launch.Host;
import dev.ringway.internal.watch.Electorate;
import dev.ringway.internal.watch.Failure;
import dev.ringway.internal.watch.Notice;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CodecTest {
    private static final Failure FAILURE = new Failure(Reason.TIMEOUT, List.of(1, 2), "späť");
    private static final Member MEMBER =
            Member.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), 65_535), new Host("id", "name"));
    private static final List<Message> MESSAGES = Stream.concat(
                    Stream.of(
                            new Message.Enrol(1, 2, MEMBER, List.of("A=b"), 3),
                            new Message.Roster(List.of(MEMBER, MEMBER)),
                            new Message.Refusal(FAILURE, true),
                            new Message.Introduce(4),
                            new Message.Heartbeat(),
                            new Message.Farewell(),
                            new Message.Expulsion("why"),
                            new Message.LaneRequest(-5, 1),
                            new Message.Inspect(),
                            new Message.Report("text")),
                    Stream.of(
                                    new Notice.Ready(4, true),
                                    new Notice.Failed(FAILURE, true),
                                    new Notice.Bye(1L << 40, true),
                                    new Notice.Query(6, 7),
                                    new Notice.Answer(new Notice.Query(6, 7), 8, 9, "what", "where"),
                                    new Notice.Enlist(List.of(1, 2), List.of(2)),
                                    new Notice.Poll(),
                                    new Notice.Decision(List.of(0, 3), new Electorate(1, true)),
                                    new Notice.Denial(FAILURE))
                            .<Message>map(notice -> new Message.Envelope(-1, notice)))
            .toList();

    @Test
    void decodesWhatItEncodes() throws IOException {
        for (Message message : MESSAGES) {
            assertThat(Codec.decode(ByteBuffer.wrap(Codec.encode(message)))).isEqualTo(message);
        }
    }

    @Test
    void damageGivesAMessageOrAnIoException() {
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 20_000; round++) {
            byte[] bytes = Codec.encode(MESSAGES.get(random.nextInt(MESSAGES.size())));
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            Throwable thrown =
                    catchThrowable(() -> Codec.decode(ByteBuffer.wrap(bytes, 0, bytes.length - random.nextInt(2))));
            assertThat(thrown == null || thrown instanceof IOException)
                    .as("%s", thrown)
                    .isTrue();
        }
    }
}
