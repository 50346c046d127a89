-- Other documents' transitions from a time when one of these ids stood for their subject or object. A version's id is
-- a digest of that id. Call it once they are unmerged.
create or replace function ledger_data.transitions_under(p_tenant text, p_orphans text[]) returns bigint[]
language plpgsql stable as $$
declare
    r ledger_data.reading := ledger_data.whole_reading(p_tenant);
    v_standing_for text[];
    v_first_no bigint;
    v_members text[];
    v_claim_nos bigint[];
    v_version_ids text[];
begin
    select array_agg(other_id), min(record_no) into v_standing_for, v_first_no from ledger_data.merges
    where tenant_id = p_tenant and other_id = any(p_orphans) and action = 'merge';
    if v_standing_for is null then
        return '{}';
    end if;
    v_members := array(select entity_id from ledger_data.merge_history(r, r.scopes, v_standing_for));
    v_claim_nos := array(
        select record_no from ledger_data.claims where tenant_id = p_tenant and subject_id = any(v_members)
        union
        select record_no from ledger_data.claims where tenant_id = p_tenant and object_id = any(v_members)
    );
    v_version_ids := array(select ledger_data.version_id(k) from ledger_data.known_claims(r, v_claim_nos) k);
    return array(
        select record_no from ledger_data.transitions
        where tenant_id = p_tenant and record_no > v_first_no and claim_no = any(v_claim_nos) and version_id <> all(v_version_ids)
    );
end
$$;
