-- The retractions in force of a table's claims that are not stored, since an export carries only their retractions.
create or replace function ledger_data.retractions_without_claims(r ledger_data.reading, p_table_id text)
returns table (claim_id text, reason text)
language sql stable as $$
    select w.target, w.reason from ledger_data.withdrawals w
    where w.tenant_id = r.tenant_id and w.kind = 'claim' and w.scopes <@ r.scopes
        and (w.cited_id is null or p_table_id in (w.cited_id, ledger_data.table_of(w.cited_id)))
        and exists (select from ledger_data.withdrawal(r.tenant_id, 'claim', w.target))
        and not exists (select from ledger_data.claims c where c.tenant_id = r.tenant_id and c.claim_id = w.target offset 0)
$$;
