create or replace view ledger.withdrawals with (security_invoker) as
select w.tenant_id, w.action, w.kind, w.target, w.reason, w.role, w.actor, w.recorded_at,
    (select known_at from ledger_data.seals s where s.tenant_id = w.tenant_id and s.entry_no = w.entry_no) as known_at,
    w.scopes as policy_scope
from ledger_data.withdrawals w
where w.tenant_id = (select ledger.tenant()) and ledger_data.within(w.scopes, (select ledger.scopes()))
    and (w.kind <> 'source' or ledger_data.reads_every_scope() or exists (
        select from ledger_data.documents d
        where d.tenant_id = w.tenant_id and d.source_id = w.target and ledger_data.within(d.scopes, (select ledger.scopes()))
    ));

comment on view ledger.withdrawals is 'The audit trail of retractions, erasures, reinstatements and moves.';
comment on column ledger.withdrawals.kind is 'What target names: claim, document, source, extractor or tenant.';
comment on column ledger.withdrawals.policy_scope is
    'Who may see this row. For a source or an extractor it is also what the row covers. Empty for the whole tenant.';
grant select on ledger.withdrawals to ledger_analyst, ledger_service, ledger_worker;
