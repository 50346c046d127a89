create or replace view ledger.decisions with (security_invoker) as
select d.tenant_id, d.record_no as decision_no, d.claim_id,
    coalesce((
        select p.state from ledger_data.decisions p
        where p.tenant_id = d.tenant_id and p.claim_no = d.claim_no
            and (p.entry_no, p.record_no) < (d.entry_no, d.record_no)
        order by p.entry_no desc, p.record_no desc limit 1
    ), 'candidate') as previous_state,
    d.state, d.reason, d.decided_by, d.role, d.actor, d.vocabulary_version, d.recorded_at,
    (select known_at from ledger_data.seals s where s.tenant_id = d.tenant_id and s.entry_no = d.entry_no) as known_at
from ledger_data.decisions d
where d.tenant_id = (select ledger.tenant()) and ledger_data.within(d.scopes, (select ledger.scopes()));

comment on view ledger.decisions is 'Each change of a claim''s state, and each renewal by a later publication.';
comment on column ledger.decisions.decision_no is 'Orders the decisions on one claim.';
comment on column ledger.decisions.decided_by is 'validate, promote, review, retract, reinstate, publication, move, or remake after an upgrade.';
comment on column ledger.decisions.role is 'The database role that wrote it, which the caller cannot choose.';
comment on column ledger.decisions.actor is 'Who the caller said was acting.';
grant select on ledger.decisions to ledger_analyst, ledger_service, ledger_worker;
