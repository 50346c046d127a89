create or replace view ledger.transitions with (security_invoker) as
select t.tenant_id, t.version_id, t.status, t.seen_at, t.scopes as audience, t.actor as seen_by,
    (select known_at from ledger_data.seals s where s.tenant_id = t.tenant_id and s.entry_no = t.entry_no) as known_at
from ledger_data.transitions t
where t.tenant_id = (select ledger.tenant()) and ledger_data.within(t.scopes, (select ledger.scopes()));

comment on view ledger.transitions is 'When the workers saw a FactVersion fade, be overtaken, expire or come back.';
comment on column ledger.transitions.seen_at is 'The worker''s clock. Reads change at the exact time, without waiting for this.';
comment on column ledger.transitions.audience is 'The scopes for which it held. Wider readers may see a rival win sooner.';
grant select on ledger.transitions to ledger_analyst, ledger_service, ledger_worker;
