/** The conformance suite for back ends and transports. */
module dev.ringway.testkit {
    requires static org.jspecify;
    requires transitive dev.ringway;

    exports dev.ringway.testkit;
}
