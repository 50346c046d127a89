"""Commands for tamper evidence."""

from pathlib import Path
from typing import TypeVar

import click

from ledger import ALL_SCOPES, Checkpoint, InvalidInput, NotFound, Proof
from ledger.cli import options
from ledger.cli.options import Invocation
from ledger.cli.output import show
from ledger.formats import json_files
from ledger.progress import Progress
from ledger.records.fields import Record

R = TypeVar("R", bound=Record)
FILE = click.Path(path_type=Path)


def _read(kind: type[R], path: Path) -> R:
    try:
        return kind.of(json_files.read_whole(path))
    except InvalidInput as error:
        raise InvalidInput(f"{path} does not hold a {kind.__name__.lower()}: {error}") from None


def _require_records(checkpoint: Checkpoint) -> Checkpoint:
    """A scheduled audit of a misspelt tenant must not pass for ever."""
    if not checkpoint.size:
        raise NotFound(f"Tenant {checkpoint.tenant_id} holds nothing. `ledger status` lists the tenants.")
    return checkpoint


@click.command()
@click.option("--checkpoint", "path", type=FILE, help="Also check that the log still starts as this file says.")
@options.shared
def verify(run: Invocation, path: Path | None) -> None:
    """Check every record against the log, and name the first bad one.

    Without --tenant it checks the checkpoint's tenant, or else every tenant.
    """
    earlier = _read(Checkpoint, path) if path else None
    named = run.given_tenant or (earlier and earlier.tenant_id)
    tenants = [named] if named else run.db.tenants() or [run.tenant]
    results = [run.db.repository(tenant, ALL_SCOPES).verify(earlier, progress=Progress()) for tenant in tenants]
    if run.given_tenant and results[0].checkpoint:
        _require_records(results[0].checkpoint)
    for tenant, result in zip(tenants, results, strict=True):
        if result.checkpoint:
            message = f"{tenant}: all {result.checkpoint.size:,} records are whole"
            message += f", and the first {earlier.size:,} match the checkpoint." if earlier else "."
        else:
            message = f"{tenant}: FAILED. {result.fault}."
        run.output.result({"tenant_id": tenant, "ok": result.ok, **vars(result)}, message)
    if not all(result.ok for result in results):
        raise SystemExit(1)


@click.command()
@options.shared
def checkpoint(run: Invocation) -> None:
    """Print the root of the tenant's log. Keep it away from the database."""
    run.output.record(_require_records(run.repo.checkpoint()))


@click.command()
@click.argument("claim_id")
@click.option("--checkpoint", "path", type=FILE, help="Prove against this checkpoint.  [default: the log as it is now]")
@options.shared
def prove(run: Invocation, claim_id: str, path: Path | None) -> None:
    """Print a proof that a claim is in the log."""
    run.output.record(run.repo.prove(claim_id, _read(Checkpoint, path) if path else None))


@click.command("check-proof")
@click.argument("proof_path", metavar="PROOF", type=FILE)
@click.option("--checkpoint", "path", type=FILE, required=True, help="The checkpoint that you trust.")
@options.shared
def check_proof(run: Invocation, proof_path: Path, path: Path) -> None:
    """Check a claim's proof against a checkpoint, with no database."""
    proof, trusted = _read(Proof, proof_path), _read(Checkpoint, path)
    if proof.checkpoint != trusted:
        raise InvalidInput("The proof was made against another checkpoint. Pass this one to `ledger prove`.")
    if not proof.holds(trusted):
        raise InvalidInput("The proof does not hold: it does not lead to the checkpoint's root.")
    run.output.result(
        {"ok": True, "known_at": proof.known_at, "claim": proof.claim},
        f"The proof holds: claim {proof.claim.get('claim_id')} has been in the log since {show(proof.known_at)}.",
    )
