"""python-statemachine's engine, spared the searches that only nested states need.

The library still queues events, evaluates guards and executes transitions. This uses two of its
protected methods, so its minor version is pinned.
"""

from typing import Any

from statemachine import StateChart
from statemachine.engines.sync import SyncEngine
from statemachine.event_data import TriggerData
from statemachine.orderedset import OrderedSet
from statemachine.transition import Transition


class FlatEngine(SyncEngine):
    def __init__(self, machine: StateChart[Any]) -> None:
        super().__init__(machine)
        self._rows: dict[tuple[str, str | None], list[Transition]] = {}
        for state in machine.states:
            for row in state.transitions:
                self._rows.setdefault((state.value, row.event), []).append(row)

    def select_eventless_transitions(self, trigger_data: TriggerData) -> OrderedSet[Transition]:
        """Every row has an event."""
        return OrderedSet()

    def select_transitions(self, trigger_data: TriggerData) -> OrderedSet[Transition]:
        """One state is active, so the first of its rows whose guard holds conflicts with none."""
        for row in self._rows.get((self.sm.current_state_value, trigger_data.event), ()):
            if self._conditions_match(row, trigger_data):
                return OrderedSet([row])
        return OrderedSet()

    def microstep(self, transitions: list[Transition], trigger_data: TriggerData) -> Any:
        """A row without a target has no state to leave or enter: only its actions run."""
        if transitions[0].targets:
            return super().microstep(transitions, trigger_data)
        return self._execute_transition_content(transitions, trigger_data, lambda row: row.on.key)
