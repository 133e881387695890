"""A simulated Salesforce org, reached over real HTTP by the demo, replays and tests."""

from orchestrator.demo.agentforce.records import Call, Kind, Received, Reply, SimulatedSession
from orchestrator.demo.agentforce.simulator import Simulator

__all__ = ["Call", "Kind", "Received", "Reply", "SimulatedSession", "Simulator"]
