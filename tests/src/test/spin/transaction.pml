/*
 * One transaction on three shards: rules R20 to R25. Shards 0 and 1 vote, and shard 2 decides.
 *
 * Each shard has a present state and a final one. A round makes the present state final, and a crash loses the log's tail, which
 * takes the shard back to its final state. A version is never given out again. The client and the hosts collude: they send any
 * request at any time, again and again, with any voucher that was ever given.
 *
 * Each NO_ macro removes one rule, and must make an assertion fail.
 */
#ifndef NO_FINALITY
#define NO_FINALITY 0 /* R20 */
#endif
#ifndef NO_ONE_PART
#define NO_ONE_PART 0 /* R21 */
#endif
#ifndef NO_PROMISE
#define NO_PROMISE 0 /* R21 */
#endif
#ifndef NO_LOCKS
#define NO_LOCKS 0 /* R22 */
#endif
#ifndef NO_EVERY_VOTE
#define NO_EVERY_VOTE 0 /* R23 */
#endif
#ifndef NO_ONE_DECISION
#define NO_ONE_DECISION 0 /* R23 */
#endif
#ifndef NO_FLOOR
#define NO_FLOOR 0 /* R23 */
#endif
#ifndef NO_WAITING
#define NO_WAITING 0 /* R24 */
#endif
#ifndef NO_NAMED_PREPARE
#define NO_NAMED_PREPARE 0 /* R24 */
#endif
#ifndef NO_RISING
#define NO_RISING 0 /* R25 */
#endif
#ifndef NO_REPORTS
#define NO_REPORTS 0 /* R25 */
#endif
#ifndef NO_FORGOTTEN
#define NO_FORGOTTEN 0 /* R25 */
#endif

#define VERSIONS 2
#define NOW 0
#define FINAL 1
/* The state that a verifier vouches for. */
#define VOUCHED (NO_FINALITY -> NOW : FINAL)
#define V(shard, when) voters[2 * (shard) + (when)]

mtype = { UNDECIDED, COMMIT, ABORT };

typedef Voter {
    byte part;    /* the version of its prepare, or 0 */
    byte applied; /* how often it has made its writes */
    byte through; /* the last version that it has given out */
}

typedef Decider {
    mtype decision = UNDECIDED;
    byte named[2];
    byte applied;
    bool floor; /* whether the floor has reached the transaction's start */
}

Voter voters[4];
Decider decider[2];
byte versions[2];

/* The vouchers that exist. Votes and commits have a bit for each version, and a report is the last version that is resolved. */
byte votes[2];
byte commits[2];
byte reports[2];
bool aborts;

/* Whether the client has been told for good that the transaction did not commit. */
bool told_aborted;

inline copy_voter(s, to, from) {
    V(s, to).part = V(s, from).part;
    V(s, to).applied = V(s, from).applied;
    V(s, to).through = V(s, from).through
}

inline copy_decider(to, from) {
    decider[to].decision = decider[from].decision;
    decider[to].named[0] = decider[from].named[0];
    decider[to].named[1] = decider[from].named[1];
    decider[to].applied = decider[from].applied;
    decider[to].floor = decider[from].floor
}

inline apply(s, version) {
    if
    :: V(s, NOW).part == version || NO_NAMED_PREPARE -> V(s, NOW).applied++
    :: else
    fi;
    V(s, NOW).part = 0
}

active [2] proctype voter() {
    byte s = _pid;
end:
    do
    :: d_step { versions[s] < VERSIONS && (V(s, NOW).part == 0 || NO_ONE_PART) ->
           versions[s]++; V(s, NOW).part = versions[s]; V(s, NOW).through = versions[s] }
    :: d_step { V(s, VOUCHED).part -> votes[s] = votes[s] | V(s, VOUCHED).part }
    :: d_step { V(s, NOW).part && (commits[s] & 1) -> apply(s, 1) }
    :: d_step { V(s, NOW).part && (commits[s] & 2) -> apply(s, 2) }
    /* A revocation or a full node would make the part fail. */
    :: d_step { V(s, NOW).part && commits[s] && NO_PROMISE -> V(s, NOW).part = 0 }
    :: d_step { V(s, NOW).part && (aborts || NO_WAITING) -> V(s, NOW).part = 0 }
    :: d_step { reports[s] = (V(s, VOUCHED).part -> V(s, VOUCHED).part - 1 : V(s, VOUCHED).through) }
    :: d_step { copy_voter(s, FINAL, NOW); assert(V(s, FINAL).applied <= decider[FINAL].applied) }
    :: d_step { copy_voter(s, NOW, FINAL) }
    /* A final read of the part's key must agree with a read on the decider. */
    :: d_step { V(s, FINAL).part == 0 || NO_LOCKS -> assert(V(s, FINAL).applied == decider[FINAL].applied) }
    od
}

#define HAS_VOTE(s, version) ((votes[s] & (version)) || (NO_EVERY_VOTE && (s) == 1))
#define IS_OPEN (decider[NOW].decision == UNDECIDED || NO_ONE_DECISION)
#define IS_RESOLVED(s) (reports[s] >= decider[NOW].named[s] || NO_REPORTS)

inline commit(first, second) {
    IS_OPEN && (!decider[NOW].floor || NO_FLOOR) && decider[NOW].applied < 2 && HAS_VOTE(0, first) && HAS_VOTE(1, second) ->
    decider[NOW].decision = COMMIT;
    decider[NOW].named[0] = first;
    decider[NOW].named[1] = second;
    decider[NOW].applied++
}

active proctype decide() {
end:
    do
    :: d_step { commit(1, 1) }
    :: d_step { commit(1, 2) }
    :: d_step { commit(2, 1) }
    :: d_step { commit(2, 2) }
    :: d_step { IS_OPEN && (!decider[NOW].floor || NO_FORGOTTEN) -> decider[NOW].decision = ABORT }
    :: d_step { decider[VOUCHED].decision == COMMIT ->
           commits[0] = commits[0] | decider[VOUCHED].named[0]; commits[1] = commits[1] | decider[VOUCHED].named[1] }
    :: d_step { decider[VOUCHED].decision == ABORT -> aborts = true }
    :: d_step { decider[FINAL].decision == ABORT -> told_aborted = true }
    /* "Forgotten", which a prepared shard takes as an abort. */
    :: d_step { decider[VOUCHED].decision == UNDECIDED && decider[VOUCHED].floor -> aborts = true }
    :: d_step { decider[NOW].floor = true }
    :: d_step { NO_RISING -> decider[NOW].floor = false }
    :: d_step { decider[NOW].floor && (decider[NOW].decision == ABORT || (IS_RESOLVED(0) && IS_RESOLVED(1))) ->
           decider[NOW].decision = UNDECIDED; decider[NOW].named[0] = 0; decider[NOW].named[1] = 0 }
    :: d_step { copy_decider(FINAL, NOW) }
    :: d_step { copy_decider(NOW, FINAL) }
    :: d_step { assert(decider[FINAL].applied <= 1 && !(told_aborted && decider[FINAL].applied)) }
    od
}
