"""The labels of the measures and parameters that the T-maze checks share."""

TMAZE_LABELS = {
    "habit": "habit",
    "devalue_at": "trial of devaluation",
    "reverse_at": "trial on which the food moves",
    "habit_count": "habit's initial count",
    "policy_counts": "initial count of each plan",
    "learn_policies": "counting of policies",
    "context_decay": "rate of forgetting the context",
    "unambiguous": "view of the baited arm from the start",
    "reliability": "cue's reliability",
    "by_trial": "trial of the test",
    "habit_formed": "agents that had formed a habit",
    "dominant": "agents whose habit becomes dominant",
    "keeps_old_arm": "agents that keep going to the old arm",
    "switches_at_once": "agents that switch to the other arm at once",
    "perseverates": "agents that return to the old arm after finding it empty",
    "explores_then_exploits": "agents that explore at first and then go straight to the food",
}
