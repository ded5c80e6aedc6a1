"""A small LIGHT world, as the JSON of a world file."""

from useevents.world.actions import act
from useevents.world.world_files import read_world


def world_json(rooms, agents=(), objects=()):
    """Entries are (id, container, fields). A name defaults to the id."""
    lists = {"rooms": rooms, "agents": agents, "objects": objects}
    nodes = {
        node_id: {
            "node_id": node_id,
            "name": node_id,
            "container_node": {"target_id": container},
            "contained_nodes": {},
            **fields,
        }
        for entries in lists.values()
        for node_id, container, fields in entries
    }
    for node_id, node in nodes.items():
        if parent := nodes.get(node["container_node"]["target_id"]):
            parent["contained_nodes"][node_id] = {"target_id": node_id}
    return {**{key: [entry[0] for entry in entries] for key, entries in lists.items()}, "nodes": nodes}


def path_to(room, label, locked=False):
    lock = {"target_id": "hammer", "is_locked": True} if locked else None
    return {
        room: {"target_id": room, "label": label, "examine_desc": "It is well worn.", "locked_edge": lock}
    }


def forge_json(**changes):
    """A smith and an apprentice in a forge. Keyword arguments add fields to the node with that id."""
    paths = path_to("yard", "a door to the north") | path_to("cellar", "a hatch", locked=True)
    data = world_json(
        rooms=[
            (
                "forge",
                "VOID",
                {"desc": "Soot coats the rafters.", "extra_desc": "It is old.", "neighbors": paths},
            ),
            ("yard", "VOID", {"neighbors": path_to("forge", "a door to the south")}),
            ("cellar", "VOID", {"neighbors": {}}),
        ],
        agents=[
            ("smith", "forge", {"persona": "I shoe horses.", "desc": "Broad and sooty.", "following": None}),
            ("apprentice", "forge", {"health": 2, "following": None}),
        ],
        objects=[
            ("hammer", "smith", {"wieldable": True}),
            ("poker", "smith", {"is_weapon": 1.0}),
            ("apron", "smith", {"wearable": True}),
            ("loaf", "smith", {"food": True, "food_energy": 2}),
            ("ale", "smith", {"drink": True}),
            ("satchel", "smith", {"container": True, "size": 2, "contain_size": 1, "surface_type": "in"}),
            ("purse", "apprentice", {}),
            ("cap", "apprentice", {"wearable": True, "equipped": True}),
            ("anvil", "forge", {"gettable": False, "desc": "Pitted iron."}),
            ("millstone", "forge", {"size": 50}),
            ("chest", "forge", {"container": True, "gettable": False, "surface_type": "in"}),
            ("horseshoe", "chest", {}),
            ("nail_1", "forge", {"name": "nail"}),
            ("nail_2", "forge", {"name": "nail"}),
            ("ship", "forge", {"name": "ship in a bottle"}),
        ],
    )
    for node_id, fields in changes.items():
        data["nodes"][node_id].update(fields)
    return data


def forge(**changes):
    return read_world(forge_json(**changes))


def play(world, *actions, actor="smith", **options):
    """The outcome of the last action; all before it must be accepted."""
    for action in actions[:-1]:
        outcome = act(world, actor, action, **options)
        assert outcome.ok, outcome.narration
        world = outcome.world
    return act(world, actor, actions[-1], **options)
