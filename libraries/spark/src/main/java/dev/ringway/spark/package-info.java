/** Groups inside Spark barrier stages. {@link dev.ringway.spark.RingwaySpark} is the way in. */
@NullMarked
package dev.ringway.spark;

import org.jspecify.annotations.NullMarked;
