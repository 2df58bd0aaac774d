package dev.ringway.internal.health.control;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.Quorum;
import dev.ringway.internal.health.monitor.MonitorMessage;
import dev.ringway.internal.health.monitor.Round;
import dev.ringway.internal.support.Host;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.Stream;

/** One message of each kind, with a different value in each field. */
public final class SampleMessages {
    private static final Failure FAILURE = new Failure(Reason.TIMEOUT, List.of(1, 2), "späť");
    private static final Member MEMBER = new Member(
            new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 65_535),
            5,
            2,
            new Host("id", "name"),
            6,
            "0-3",
            4);
    private static final Round ROUND = new Round(Round.Kind.GROW, 3);
    public static final List<ControlMessage> ALL = Stream.concat(
                    Stream.of(
                            new ControlMessage.Register(
                                    1,
                                    2,
                                    MEMBER,
                                    new JobIdentity("name", "step", "Main", 7, "/", "slurm"),
                                    new JoinTerms(List.of("A=b")),
                                    3),
                            new ControlMessage.Waiting("whom"),
                            new ControlMessage.Members(List.of(MEMBER, MEMBER)),
                            new ControlMessage.Refusal(FAILURE, true),
                            new ControlMessage.Apply(MEMBER, new JoinTerms(List.of("A=b"))),
                            new ControlMessage.Offer(-5, List.of(MEMBER), 1, List.of("grew")),
                            new ControlMessage.Verdict(true),
                            new ControlMessage.Introduce(MEMBER, -7),
                            new ControlMessage.Heartbeat(),
                            new ControlMessage.Goodbye(),
                            new ControlMessage.Evict("why"),
                            new ControlMessage.LaneRequest(-5, 1),
                            new ControlMessage.LaneOffer(
                                    -5, 1, 2, "shm", new ControlMessage.Parameters(new byte[] {3})),
                            new ControlMessage.LaneAnswer(true, new ControlMessage.Parameters(new byte[] {4})),
                            new ControlMessage.Inspect(1000, true),
                            new ControlMessage.TracePoll(1, 2, 3, 4),
                            new ControlMessage.TraceBatch(
                                    1, true, 2, 3, 4, new ControlMessage.Parameters(new byte[] {5})),
                            new ControlMessage.Report("text")),
                    Stream.of(
                                    new MonitorMessage.Ready(4, true),
                                    new MonitorMessage.Failed(FAILURE, true, false),
                                    new MonitorMessage.Leave(1L << 40, true),
                                    new MonitorMessage.Query(6, 7),
                                    new MonitorMessage.Answer(
                                            new MonitorMessage.Query(6, 7),
                                            8,
                                            9,
                                            "what",
                                            "where",
                                            new MonitorMessage.Blocked(true, 10, List.of(3))),
                                    new MonitorMessage.Vote(ROUND, true, List.of(1, 2), List.of(2)),
                                    new MonitorMessage.AskForVote(ROUND),
                                    new MonitorMessage.Decision(ROUND, true, List.of(0, 3), new Quorum(1, true)),
                                    new MonitorMessage.Denial(ROUND, FAILURE))
                            .<ControlMessage>map(message -> new ControlMessage.Envelope(-1, message)))
            .toList();

    private SampleMessages() {}
}
