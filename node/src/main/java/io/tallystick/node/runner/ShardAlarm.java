package io.tallystick.node.runner;

import io.tallystick.protocol.channel.Alarm;

/** A verifier's signed alarm, and the shard that it verified. */
public record ShardAlarm(int shard, Alarm alarm) {}
