"""The world graph and the engine that changes it.

state, triples, game_text      a world, its Graph and its GameText
world_files, environment       worlds from LIGHT's files
actions, choices               running an action; valid and invalid ones
effects, simulation            staging and executing a USEEVENT
updates, world_updates         parsing and applying a model's graph update
"""
