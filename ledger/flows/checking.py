"""Finding what is wrong with a template, or with an instance of it, before anything starts."""

import re
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ledger.errors import InvalidInput
from ledger.flows import templates
from ledger.flows.instances import Instance, Step, variables_in
from ledger.flows.messages import Stored
from ledger.flows.models import ModelSettings
from ledger.flows.parameters import Parameter
from ledger.flows.processors import BaseProcessor, Processor, SharedProcessor, model_settings, processor_class
from ledger.flows.templates import Place, Template, TemplateFault, unknown
from ledger.jobs import workers

# For each field that names a queue: how the name starts, and the variable that ends it.
FORMS = {
    "input": ("persistent://tg/flow/", "id"),
    "output": ("persistent://tg/flow/", "id"),
    "request": ("non-persistent://tg/request/", "class"),
    "response": ("non-persistent://tg/response/", "class"),
}
TOPIC = r"[A-Za-z0-9][A-Za-z0-9._-]{0,127}"
# Signs of a file that was written for TrustGraph, whose format ours resembles.
TRUSTGRAPHS_FIELDS = re.compile(r"topics|triples|entity-contexts|[a-z-]+-(?:request|response)")
TRUSTGRAPHS_PROCESSORS = {
    *("agent-manager", "document-embeddings", "document-rag", "graph-embeddings", "kg-extract-definitions"),
    *("metering", "prompt", "triples-query"),
}
FROM_TRUSTGRAPH = (
    "This looks like one of TrustGraph's own flow files, which do not load: the processors, their queues and their"
    " settings differ. Start from `ledger flow show standard-rag` instead."
)


def check_template(template: Template, definitions: Mapping[str, Parameter]) -> None:
    """As if started with its defaults. What depends on a parameter with no default is checked at the start."""
    try:
        template.refuse(templates.faults_of_shape(template.definition))
        declared = _declared(template, definitions)
        defaults = {name: each.value(name, None) for name, each in declared.items() if each.default is not None}
        _check(Instance("{id}", "", (), template, defaults), declared)
    except InvalidInput as error:
        if _is_trustgraphs(template.definition):
            raise InvalidInput(f"{FROM_TRUSTGRAPH}\n{error}") from None
        raise


def _is_trustgraphs(definition: object) -> bool:
    sections = [definition.get(name) for name in ("class", "flow", "blueprint")] if isinstance(definition, dict) else []
    for key, step in (pair for each in sections if isinstance(each, dict) for pair in each.items()):
        processor = str(key).partition(":")[0]
        if processor in TRUSTGRAPHS_PROCESSORS and processor not in workers.worker_names():
            return True
        if isinstance(step, dict) and any(TRUSTGRAPHS_FIELDS.fullmatch(str(name)) for name in step):
            return True
    return False


def parameter_values(
    template: Template, definitions: Mapping[str, Parameter], given: Mapping[str, object]
) -> dict[str, Any]:
    declared = _declared(template, definitions)
    faults = [
        TemplateFault(("parameters",), unknown("parameter", name, declared)) for name in given if name not in declared
    ]
    values = {}
    for name, each in declared.items():
        try:
            values[name] = each.value(name, given.get(name))
        except InvalidInput as error:
            faults.append(TemplateFault(("parameters", name), error.reason))
    template.refuse(faults)
    return values


def check_instance(instance: Instance, definitions: Mapping[str, Parameter]) -> None:
    _check(instance, _declared(instance.template, definitions))


def _declared(template: Template, definitions: Mapping[str, Parameter]) -> dict[str, Parameter]:
    named = template.section("parameters")
    template.refuse(
        TemplateFault(("parameters", name), unknown("parameter definition", each, definitions))
        for name, each in named.items()
        if each not in definitions
    )
    return {name: definitions[each] for name, each in named.items()}


def _check(instance: Instance, declared: Mapping[str, Parameter]) -> None:
    """In stages, since the faults of one would show again as other faults in the next."""
    refuse = instance.template.refuse
    refuse([*_faults_of_variables(instance, declared), *_faults_of_processors(instance)])
    refuse([*_faults_of_queue_names(instance), *_faults_of_settings(instance)])
    refuse([*_faults_of_models(instance), *_faults_of_interfaces(instance), *_faults_of_wiring(instance)])


def _faults_of_variables(instance: Instance, declared: Mapping[str, Parameter]) -> Iterator[TemplateFault]:
    for section in ("class", "flow", "interfaces"):
        for place, name, is_whole in variables_in(instance.template.section(section), (section,)):
            is_setting = place[2:3] == ("settings",)
            if name in ("id", "class"):
                continue
            if name not in declared:
                yield TemplateFault(place, unknown("variable", name, ["id", "class", *declared]))
            elif declared[name].type == "secret" and not (is_whole and is_setting):
                yield TemplateFault(place, f"the secret {{{name}}} must be the whole of a setting")
            elif instance.parameters.get(name, "") is None and not (is_whole and is_setting):
                yield TemplateFault(place, f"the parameter {name} is needed here, so give it")


def _faults_of_processors(instance: Instance) -> Iterator[TemplateFault]:
    for step in instance.all_steps():
        kind = SharedProcessor if step.is_shared else Processor
        found = workers.worker_class(step.processor) if step.processor in workers.worker_names() else None
        if found is None or not issubclass(found, BaseProcessor):
            known = [
                name
                for name in workers.loadable(workers.worker_names())[0]
                if issubclass(workers.worker_class(name), kind)
            ]
            yield TemplateFault(step.place, unknown("processor", step.processor, known))
        elif not issubclass(found, kind):
            yield TemplateFault(step.place, f"it belongs in the {'flow' if step.is_shared else 'class'} section")
        else:
            for name in set(found.needs) - set(instance.steps):
                yield TemplateFault(step.place, f"it calls {name}, so the class section needs {name}:{{class}}")


def _faults_of_queue_names(instance: Instance) -> Iterator[TemplateFault]:
    for section in ("class", "flow", "interfaces"):
        pairs = zip(instance.template.section(section).items(), instance.expanded[section].values(), strict=True)
        for (key, written), expanded in pairs:
            if isinstance(written, str):
                yield from _faults_of_queue_name((section, key), "input", written, expanded)
                continue
            for name in FORMS:
                if written.get(name) is not None:
                    yield from _faults_of_queue_name((section, key, name), name, written[name], expanded.get(name))


def _faults_of_queue_name(place: Place, field: str, written: str, expanded: object) -> Iterator[TemplateFault]:
    start, variable = FORMS[field]
    # A variable that is still there stands for a topic to come.
    named = re.sub(r"\{[\w-]+\}", "x", str(expanded))
    if not (written.endswith(f":{{{variable}}}") and re.fullmatch(f"{start}{TOPIC}:{TOPIC}", named)):
        yield TemplateFault(place, f"{written!r:.120} is malformed; write {start}TOPIC:{{{variable}}}")


def _faults_of_settings(instance: Instance) -> Iterator[TemplateFault]:
    known = {"id", "class", *instance.parameters}
    for step in instance.steps.values():
        section, key = map(str, step.place)
        written, kind = instance.template.section(section)[key].get("settings") or {}, _class(step).Settings
        for name in written:
            if name not in kind.model_fields:
                yield TemplateFault((*step.place, "settings", name), unknown("setting", name, kind.model_fields))
        to_come = {place[0] for place, name, _ in variables_in(written, ()) if name not in known}
        settled = {name: each for name, each in step.settings.items() if name in kind.model_fields.keys() - to_come}
        try:
            kind.of(settled)
        except InvalidInput as error:
            path = error.field.split(".") if error.field else []
            # While a setting is still to come, only a fault of one that is settled is sure to stay.
            if not to_come or (path and path[0] in settled):
                yield TemplateFault((*step.place, "settings", *path), error.reason)


def _faults_of_models(instance: Instance) -> Iterator[TemplateFault]:
    if set(instance.parameters) == set(instance.template.section("parameters")):
        for step in instance.steps.values():
            try:
                if "url" in step.settings and issubclass(_class(step).Settings, ModelSettings):
                    model_settings(instance, step.processor)
            except InvalidInput as error:
                yield TemplateFault((*step.place, "settings", "url"), error.reason)


def _faults_of_interfaces(instance: Instance) -> Iterator[TemplateFault]:
    for name, queues in instance.interfaces.items():
        place = ("interfaces", name)
        readers = [instance.steps[each] for each in instance.readers(_entry(queues))]
        if not readers:
            yield TemplateFault(place, f"nobody reads {_entry(queues)}")
        elif not isinstance(queues, str) and readers[0].writes != queues["response"]:
            yield TemplateFault((*place, "response"), f"{readers[0].processor} responds on {readers[0].writes}")
        elif len({_class(each).takes for each in readers}) > 1:
            yield TemplateFault(place, f"its readers take different messages: {', '.join(map(_taking, readers))}")
        elif issubclass(_class(readers[0]).takes, Stored):
            yield TemplateFault(place, f"{_taking(readers[0])}, which only another processor can send")


def _faults_of_wiring(instance: Instance) -> Iterator[TemplateFault]:
    steps = instance.steps.values()
    written = {each.writes for each in steps} | set(map(_entry, instance.interfaces.values()))
    for step in steps:
        part = _class(step)
        reads, writes = ((*step.place, name) for name in step.queue_fields)
        readers = [instance.steps[each] for each in instance.readers(step.writes)]
        if not issubclass(part, Processor):
            if len(others := instance.readers(step.reads)) > 1:
                yield TemplateFault(reads, f"a request has one reader, and this has {' and '.join(others)}")
            continue
        if step.reads not in written:
            yield TemplateFault(reads, f"no processor or interface writes {step.reads}")
        if step.writes is None:
            if part.gives and not issubclass(part.gives, Stored):
                yield TemplateFault(
                    step.place, f"it needs an output, or each {part.gives.__name__} that it gives would be lost"
                )
        elif part.gives is None:
            yield TemplateFault(writes, "this processor gives no messages")
        elif not readers:
            yield TemplateFault(writes, f"nobody reads {step.writes}")
        else:
            for reader in readers:
                if not _class(reader).accepts(part.gives):
                    yield TemplateFault(writes, f"it gives a {part.gives.__name__}, but {_taking(reader)}")
    try:
        TopologicalSorter({each.processor: instance.readers(each.writes) for each in steps}).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        yield TemplateFault(
            (*instance.steps[circle[0]].place, "output"), f"messages would circle: {' to '.join(circle)}"
        )


def _entry(queues: str | dict[str, str]) -> str:
    return queues if isinstance(queues, str) else queues["request"]


def _class(step: Step) -> type[BaseProcessor]:
    return processor_class(step.processor)


def _taking(step: Step) -> str:
    return f"{step.processor} takes a {_class(step).takes.__name__}"
