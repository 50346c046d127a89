-- The retracted claims that were ever given this reason. They may not be stored, since an export carries only their
-- retractions.
create or replace function ledger_data.claims_retracted_for(r ledger_data.reading, p_reason text)
returns table (claim_id text)
language sql stable as $$
    select w.target from ledger_data.withdrawals w
    where w.tenant_id = r.tenant_id and w.kind = 'claim' and w.reason = p_reason and w.scopes <@ r.scopes
        and exists (select from ledger_data.withdrawal(r.tenant_id, 'claim', w.target))
$$;
