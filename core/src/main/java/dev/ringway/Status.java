package dev.ringway;

/**
 * Describes a point-to-point message.
 *
 * @param source the rank that sent it
 * @param tag the tag that it was sent with
 * @param type the type of its elements
 * @param count the number of its elements
 */
public record Status(int source, int tag, DataType type, long count) {}
