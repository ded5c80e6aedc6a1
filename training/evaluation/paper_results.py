"""Table 3 of Gurung et al., "Infusing Commonsense World Models with Graph Knowledge"."""

PAPER_NOTICE = "The paper's figures come from other data at another scale: compare trends, not values."

TABLE_3_COLUMNS = {
    "game_narration": "Game narration",
    "game_update": "Game update",
    "event_narration": "USEEVENT narration",
    "event_update": "USEEVENT update",
    "game_narration_without_graph": "Game narration, no graph",
    "event_narration_without_graph": "USEEVENT narration, no graph",
}

PAPER_TABLE_3: dict[str, tuple[float | None, ...]] = {
    "A": (1.346, None, 6.028, None, 1.282, 6.297),
    "B": (1.407, None, 6.043, None, 1.265, 6.351),
    "C": (1.226, None, 5.967, None, 1.250, 6.360),
    "D": (1.305, 1.415, 6.014, 2.486, 1.279, 6.182),
    "E": (1.293, 1.234, 5.771, 2.243, 1.258, 6.060),
    "F": (1.315, 1.221, 5.789, 2.202, 1.237, 6.251),
    "G": (1.380, 1.216, 6.400, 2.322, 1.351, 6.609),
    "H": (1.289, 1.189, 5.908, 2.139, 1.261, 6.170),
    "I": (1.195, 1.171, 5.839, 2.025, 1.264, 6.274),
}
