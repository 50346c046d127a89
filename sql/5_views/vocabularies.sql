create or replace view ledger.vocabularies with (security_invoker) as
select v.tenant_id, v.version, v.is_open, v.definition,
    v.record_no = max(v.record_no) over (partition by v.tenant_id) as is_in_force, v.role, v.actor,
    (select known_at from ledger_data.seals s where s.tenant_id = v.tenant_id and s.entry_no = v.entry_no) as known_at
from ledger_data.vocabularies v
where v.tenant_id = (select ledger.tenant());

comment on view ledger.vocabularies is 'Each version of the vocabulary. The latest is in force.';
grant select on ledger.vocabularies to ledger_analyst, ledger_service, ledger_worker;
