-- The retractions of these documents' claims that came in an export without the claims, and any reinstatements of those.
create or replace function ledger_data.left_out_retractions(p_tenant text, p_ids text[]) returns bigint[]
language plpgsql stable as $$
declare
    v_claim_ids text[] := array(
        select target from ledger_data.withdrawals w
        where tenant_id = p_tenant and kind = 'claim' and cited_id = any(p_ids)
            and not exists (select from ledger_data.claims where tenant_id = p_tenant and claim_id = w.target)
    );
begin
    return array(select record_no from ledger_data.withdrawals where tenant_id = p_tenant and kind = 'claim' and target = any(v_claim_ids));
end
$$;
