"""Flows: a pipeline declared once as a template, and started as an instance for each customer."""

from ledger.flows.control import Flow, Flows
from ledger.flows.instances import Instance
from ledger.flows.messages import File, StoredChunk, StoredClaim, StoredRevision
from ledger.flows.models import ModelSettings
from ledger.flows.parameters import Parameter
from ledger.flows.processors import Context, Processor, SharedProcessor
from ledger.flows.secrets import Secret
from ledger.flows.templates import Template
from ledger.records.fields import Record

__all__ = [
    "Context",
    "File",
    "Flow",
    "Flows",
    "Instance",
    "ModelSettings",
    "Parameter",
    "Processor",
    "Record",
    "Secret",
    "SharedProcessor",
    "StoredChunk",
    "StoredClaim",
    "StoredRevision",
    "Template",
]
