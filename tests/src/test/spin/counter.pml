/*
 * The counter and its handover, for one shard: rules R12 and R15 to R17.
 *
 * Endorsers 0, 1 and 2 are the first set. Endorser 2 is restarted twice, as 3 and as 4, and the owner signs for both
 * successors: set 1 is {0, 1, 3}, and set 2 is {0, 1, 4}. Two verifiers start. The host picks their eras, which questions
 * reach whom and when, and which final states are shown; an endorser that has crashed is one that is never asked.
 *
 * A verifier writes one record, and a mark is the era of the last record's writer. It is shown the shortest log that it
 * accepts, so the other's record is in its history only if the promises named it.
 *
 * Each NO_ macro removes one rule, and must make an assertion fail.
 */
#ifndef NO_ONE_SUCCESSOR
#define NO_ONE_SUCCESSOR 0
#endif
#ifndef NO_STOPPING
#define NO_STOPPING 0
#endif
#ifndef NO_MAXIMA
#define NO_MAXIMA 0
#endif

#define ENDORSERS 5
#define SETS 3
#define NONE 9

#define IN(s, e) ((e) < 2 || (e) == (s) + 2)
#define MAJORITY(bits) ((bits) & ((bits) - 1))
#define MAX(a, b) ((a) > (b) -> (a) : (b))

byte era[ENDORSERS];
byte holder[ENDORSERS] = NONE;
byte mark[ENDORSERS];
byte joined[ENDORSERS];
byte stopped_for[ENDORSERS];

/* The final states that the host holds for each successor set: who gave one, and the state that it named. */
byte testators[SETS];
byte left_era[SETS * ENDORSERS];
byte left_mark[SETS * ENDORSERS];

/* For each verifier: the era in which it has certified its record, and the mark that it started from. */
byte certified[2];
byte base[2];

inline finalize(e, s) {
    joined[e] == 0 && !(testators[s] & 1 << e) && (stopped_for[e] == 0 || NO_ONE_SUCCESSOR) ->
    stopped_for[e] = s;
    testators[s] = testators[s] | 1 << e;
    left_era[s * ENDORSERS + e] = era[e];
    left_mark[s * ENDORSERS + e] = mark[e]
}

inline join(joiner, into, new_era, new_mark) {
    era[joiner] = MAX(era[joiner], new_era);
    mark[joiner] = (NO_MAXIMA -> mark[joiner] : MAX(mark[joiner], new_mark));
    holder[joiner] = NONE;
    joined[joiner] = into;
    stopped_for[joiner] = 0
}

inline initialize(e, s, one, other) {
    joined[e] == 0 && (testators[s] & 1 << one) && (testators[s] & 1 << other) ->
    join(e, s, left_era[s * ENDORSERS + one], left_mark[s * ENDORSERS + one]);
    join(e, s, left_era[s * ENDORSERS + other], left_mark[s * ENDORSERS + other])
}

/* A latecomer needs only the word of one member that has joined. */
inline follow(e, s, member) {
    joined[e] == 0 && joined[member] == s -> join(e, s, era[member], mark[member])
}

inline enter(who, successor) {
    if
    :: d_step { initialize(who, successor, 0, 1) }
    :: d_step { initialize(who, successor, 0, 2) }
    :: d_step { initialize(who, successor, 1, 2) }
    :: d_step { follow(who, successor, 0) }
    :: d_step { follow(who, successor, 1) }
    :: d_step { follow(who, successor, successor + 2) }
    fi
}

active [2] proctype handover() {
end:
    do
    :: d_step { finalize(0, _pid + 1) }
    :: d_step { finalize(1, _pid + 1) }
    :: d_step { finalize(2, _pid + 1) }
    :: enter(0, _pid + 1)
    :: enter(1, _pid + 1)
    :: enter(_pid + 3, _pid + 1)
    od
}

#define PROMISE 0
#define ADVANCE 1
#define CONFIRM 2

/* An answer counts towards the set that its endorser has joined, if that lists it. A refusal changes nothing. */
inline ask(e) {
    (stopped_for[e] == 0 || NO_STOPPING) && own >= era[e] && IN(joined[e], e) && !(granted[joined[e]] & 1 << e) &&
    (round != PROMISE || own > era[e] || holder[e] == me) ->
    holder[e] = (own > era[e] -> me : holder[e]);
    era[e] = own;
    if
    :: round == PROMISE -> base[me] = MAX(base[me], mark[e])
    :: else -> mark[e] = MAX(mark[e], own)
    fi;
    granted[joined[e]] = granted[joined[e]] | 1 << e
}

active [2] proctype verifier() {
    byte me = _pid - 2;
    byte own;
    byte round = PROMISE;
    byte granted[SETS];
    bool began_after_other;

    /* The two are alike, so only the second need choose. */
    if
    :: own = 1
    :: me == 1 -> own = 2
    fi;
end:
    do
    :: d_step { ask(0) }
    :: d_step { ask(1) }
    :: d_step { ask(2) }
    :: d_step { ask(3) }
    :: d_step { ask(4) }
    :: d_step {
        /* A verifier does not write after its successor. */
        (MAJORITY(granted[0]) || MAJORITY(granted[1]) || MAJORITY(granted[2])) && base[me] <= own ->
        /* No era is promised to two starts. */
        assert(base[me] != own);
        if
        :: round == ADVANCE ->
            certified[me] = own;
            /* No final record is lost: the later of two starts has the earlier's in its history. */
            assert(certified[1 - me] == 0 || base[me] == certified[1 - me] || base[1 - me] == own)
        :: round == CONFIRM ->
            /* No stale read is final: a round that begins after a later start has certified finds no majority. */
            assert(!began_after_other)
        :: else
        fi;
        granted[0] = 0;
        granted[1] = 0;
        granted[2] = 0;
        began_after_other = certified[1 - me] > own;
        round = (round == PROMISE -> ADVANCE : CONFIRM)
    }
    od
}
