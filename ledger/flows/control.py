"""What operators and services do with flows."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from ledger import limits
from ledger.db.database import Database
from ledger.db.session import Session
from ledger.errors import InvalidInput, NotFound
from ledger.flows import calls, checking, diagram, messages, parameters, templates
from ledger.flows.instances import Instance
from ledger.flows.messages import File
from ledger.flows.parameters import Parameter
from ledger.flows.processors import processor_class
from ledger.flows.templates import Template, checked_name, unknown
from ledger.formats import json_files, text_files
from ledger.jobs.routes import NO_FLOW
from ledger.progress import Progress
from ledger.records import exact, fields
from ledger.records.caller import ALL_SCOPES, DEFAULT, AllScopes, Caller
from ledger.records.fields import Fields, Record

CallTimeout = Annotated[float, Field(gt=0, le=3600)]


class Flows:
    """The templates, parameter definitions and instances of a database. It is `Ledger.flows`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, template: Fields | str | PathLike[str]) -> Template:
        """Stores a template, or the one in a file. If it differs from the latest of that name, it is a new version."""
        if checked_name("name", name) == templates.STANDARD:
            raise InvalidInput(f"{name} is built in. Add your copy under another name.")
        if Instance.stored(self._database, None, name):
            raise InvalidInput("an instance has that id; choose another name", "name")
        draft = Template(name, 0, dict(template)) if isinstance(template, Mapping) else _read(name, Path(template))
        checking.check_template(draft, self.parameters())
        return Template(name, self._store("template", name, exact.dumps(draft.definition)), draft.definition)

    def define(self, name: str, parameter: Parameter | Fields) -> None:
        """Stores a parameter definition, for instances that are started from now on."""
        definition = Parameter.of(parameter).model_dump_json(exclude_defaults=True)
        self._store("parameter", checked_name("name", name), definition)

    def parameters(self) -> dict[str, Parameter]:
        return parameters.built_in() | {name: Parameter.of(each) for name, _, each in self._stored("parameter")}

    def templates(self) -> list[Template]:
        """Every version, oldest first."""
        return [templates.standard(), *(Template(*row) for row in self._stored("template"))]

    def template(self, name: str, version: int | None = None) -> Template:
        known = self.templates()
        versions = {each.version: each for each in known if each.name == name}
        if not versions:
            raise NotFound(f"template: {unknown('template', name, dict.fromkeys(each.name for each in known))}")
        if version is not None and version not in versions:
            raise NotFound(f"The template {name} has no version {version}. Its latest is {max(versions)}.")
        return versions[version or max(versions)]

    def instances(self, tenant: str | None = None) -> list[Instance]:
        return Instance.stored(self._database, tenant)

    def start(
        self,
        template: str,
        flow_id: str,
        parameters: Fields | None = None,
        *,
        tenant: str | None = None,
        scopes: Iterable[str] | None = None,
        version: int | None = None,
    ) -> "Flow":
        """Starts an instance, by default for the tenant and the scope `default`.

        A stopped one keeps its tenant, its scopes and each parameter that is not given. None restores a default.
        """
        if _checked_id(flow_id) in {each.name for each in self.templates()}:
            raise InvalidInput("a template has that name; choose another id", "flow_id")
        chosen, definitions = self.template(template, version), self.parameters()
        given, bound = dict(parameters or {}), Caller(DEFAULT, (DEFAULT,))
        for earlier in Instance.stored(self._database, None, flow_id):
            given = _carried_over(earlier, chosen, definitions, given)
            bound = earlier.caller
        caller = Caller.checked(bound.tenant if tenant is None else tenant, bound.scopes if scopes is None else scopes)
        if caller.scopes is ALL_SCOPES:
            raise InvalidInput("name the scopes that the instance is bound to", "scopes")
        values = checking.parameter_values(chosen, definitions, given)
        instance = Instance(flow_id, caller.tenant, caller.scopes, chosen, values)
        checking.check_instance(instance, definitions)
        with Session(self._database, caller).transaction() as transaction:
            transaction.run(
                "select ledger_data.start_flow(%s, %s, %s, %s::json, %s::jsonb)",
                *(flow_id, chosen.name, chosen.version, exact.dumps(chosen.definition), exact.dumps(values)),
            )
        return Flow(self._database, flow_id, caller.tenant)

    def get(self, flow_id: str, *, tenant: str | None = None, scopes: Iterable[str] | AllScopes = ALL_SCOPES) -> "Flow":
        """Give your user's tenant and scopes, and an instance that reaches beyond them is not found."""
        held = Caller.checked(DEFAULT if tenant is None else tenant, scopes).scopes
        for each in Instance.stored(self._database, tenant, _checked_id(flow_id)):
            assert isinstance(each.scopes, tuple)
            if isinstance(held, AllScopes) or set(each.scopes) <= set(held):
                return Flow(self._database, flow_id, each.tenant)
        raise NotFound(f"There is no instance {flow_id} within your tenant and scopes. See `ledger flow list`.")

    def _stored(self, kind: str) -> list[Any]:
        with self._database.transaction() as transaction:
            return list(transaction.run("select * from ledger_data.list_flow_definitions(%s)", kind))

    def _store(self, kind: str, name: str, definition: str) -> int:
        with self._database.transaction() as transaction:
            return int(
                transaction.value("select ledger_data.add_flow_definition(%s, %s, %s::json)", kind, name, definition)
            )


class Flow:
    """A handle on one instance. It holds no state, so it outlives a stop and a new start."""

    def __init__(self, database: Database, flow_id: str, tenant: str) -> None:
        self._database = database
        self.flow_id = flow_id
        self.tenant = tenant

    def show(self) -> Instance:
        return Instance.find(self._database, self.flow_id, self.tenant)

    def mermaid(self) -> str:
        return diagram.mermaid(self.show())

    def stop(self) -> None:
        """Jobs in hand are finished. Its other messages wait until it is started again."""
        with Session(self._database, self.show().caller).transaction() as transaction:
            transaction.run("select ledger_data.stop_flow(%s)", self.flow_id)

    def discard(self, *, waiting: bool = False) -> int:
        """Drops the messages that have failed, and with `waiting` all. Returns how many."""
        with Session(self._database, self.show().caller).transaction() as transaction:
            return int(transaction.value("select ledger_data.discard_messages(%s, %s)", self.flow_id, waiting))

    def takes(self, interface: str) -> type[Record]:
        """The kind of message that an interface takes."""
        return processor_class(self._entry(interface)[2]).takes

    def send(self, interface: str, bodies: Iterable[Record | Fields | PathLike[str]]) -> int:
        """Queues all the messages durably or, if one is malformed, none. A path stands for a File. Returns how many."""
        instance, queue, reader = self._entry(interface)
        if instance.steps[reader].is_shared:
            raise InvalidInput(f"The interface {interface} responds, so call it instead.")
        if isinstance(bodies, str | Mapping | Record | PathLike):
            raise InvalidInput("Give a list of messages, even for one.")
        with Session(self._database, instance.caller).transaction() as transaction:
            return messages.send(transaction, instance.route(queue), _checked(processor_class(reader).takes, bodies))

    def call(
        self,
        interface: str,
        request: Record | Fields,
        *,
        timeout: float = calls.SECONDS,
        progress: Progress | None = None,
    ) -> Any:
        """Waits for a worker's response, and returns it as JSON values. The processor's error is raised here."""
        instance, _, reader = self._entry(interface)
        if not instance.steps[reader].is_shared:
            raise InvalidInput(f"The interface {interface} gives no response, so send to it instead.")
        session, timeout = Session(self._database, instance.caller), fields.checked(CallTimeout, "timeout", timeout)
        return calls.call(session, instance, reader, processor_class(reader).takes.of(request), timeout, progress)

    def _entry(self, interface: str) -> tuple[Instance, str, str]:
        """The instance, the interface's queue, and that queue's first reader."""
        instance = self.show()
        if interface not in instance.interfaces:
            raise NotFound(f"{self.flow_id}: {unknown('interface', interface, instance.interfaces)}")
        if not instance.is_running:
            command = f"ledger flow start {instance.template.name} {self.flow_id}"
            raise InvalidInput(f"The instance {self.flow_id} is stopped. Run `{command}`.")
        queues = instance.interfaces[interface]
        queue = queues if isinstance(queues, str) else queues["request"]
        return instance, queue, instance.readers(queue)[0]


def _checked_id(flow_id: str) -> str:
    if checked_name("flow_id", flow_id) == NO_FLOW:
        raise InvalidInput("default stands for work outside any flow; start an instance with another id", "flow_id")
    return flow_id


def _carried_over(
    earlier: Instance, template: Template, definitions: Mapping[str, Parameter], given: dict[str, Any]
) -> dict[str, Any]:
    """A value is never dropped silently: without its endpoint, a customer's text would go to the worker's."""
    declared, was_declared = template.section("parameters"), earlier.template.section("parameters")
    for name, value in earlier.parameters.items():
        if name not in (*declared, *given) and value not in (None, definitions[was_declared[name]].default):
            raise InvalidInput(
                f"{earlier.flow_id} has a value for {name}, which {template.name} version {template.version} lacks. "
                f"Give the parameters that replace it, and drop it with `--param {name}=`."
            )
    values = {**earlier.parameters, **given}
    is_dropped = {name: name in earlier.parameters and given.get(name) is None for name in values.keys() - declared}
    return {name: value for name, value in values.items() if not is_dropped.get(name)}


def _checked(kind: type[Record], bodies: Iterable[object]) -> Iterator[Record]:
    for number, body in enumerate(bodies, start=1):
        try:
            yield kind.of(File.read(body) if isinstance(body, PathLike) else body)
        except InvalidInput as error:
            raise InvalidInput(f"Nothing was sent. Message {number}: {error}") from None


def _read(name: str, path: Path) -> Template:
    with json_files.naming(path):
        source = text_files.read(path, limits.JSON_LENGTH)
        definition: Any = json_files.parse(source)
    return Template(name, 0, definition, source, str(path))
