-- All the visible claims of the facts for which a reading of the present must run the rules.
create or replace function ledger_data.stale_claims(r ledger_data.reading, p_with_new boolean) returns bigint[]
language plpgsql stable as $$
declare
    v_claim_nos bigint[] := ledger_data.marked_records(r.tenant_id, p_with_new)
        || array(select o.claim_no from ledger_data.overdue_at(r.tenant_id, r.valid_at) o)
        || array(select u.claim_no from ledger_data.unstored_for(r) u where u.claim_no is not null);
begin
    if v_claim_nos = '{}' then
        return '{}';
    end if;
    -- A change to a hidden claim leaves the reader's rows right, and must not point them out.
    v_claim_nos := array(
        select record_no from ledger_data.claims where tenant_id = r.tenant_id and record_no = any(v_claim_nos) and scopes <@ r.scopes
    );
    v_claim_nos := ledger_data.fellow_claims(r, v_claim_nos);
    return array(
        select record_no from ledger_data.claims where tenant_id = r.tenant_id and record_no = any(v_claim_nos) and scopes <@ r.scopes
    );
end
$$;
