create or replace view ledger.merges with (security_invoker) as
select m.tenant_id, m.action, m.entity_id, m.other_id, m.reason, m.decided_by, m.role, m.actor,
    (select known_at from ledger_data.seals s where s.tenant_id = m.tenant_id and s.entry_no = m.entry_no) as known_at
from ledger_data.merges m
where m.tenant_id = (select ledger.tenant());

comment on view ledger.merges is 'Each decision on whether two ids are one entity. They hold for the whole tenant.';
comment on column ledger.merges.action is 'merge (entity_id into other_id), unmerge, or keep apart.';
grant select on ledger.merges to ledger_analyst, ledger_service, ledger_worker;
