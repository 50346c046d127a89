create or replace view ledger.weights with (security_invoker) as
select w.tenant_id, w.source_id, w.weight, w.role, w.actor,
    (select known_at from ledger_data.seals s where s.tenant_id = w.tenant_id and s.entry_no = w.entry_no) as known_at,
    w.source_group, w.is_estimated is true as is_estimated
from ledger_data.weights w
where w.tenant_id = (select ledger.tenant())
    and (ledger_data.reads_every_scope() or exists (
        select from ledger_data.documents d
        where d.tenant_id = w.tenant_id and d.source_id = w.source_id and ledger_data.within(d.scopes, (select ledger.scopes()))
    ));

comment on view ledger.weights is 'Each weight that a source was given, and when.';
comment on column ledger.weights.is_estimated is 'It was recorded by `ledger weigh --apply`.';
grant select on ledger.weights to ledger_analyst, ledger_service, ledger_worker;
