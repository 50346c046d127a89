-- The claims whose subject or object stands for another entity now than it did at a reading's ledger time.
create or replace function ledger_data.claims_merged_since(r ledger_data.reading) returns bigint[]
language plpgsql stable as $$
declare
    r_now ledger_data.reading := ledger_data.reading_for(r.tenant_id, r.scopes);
    v_ids text[] := array(
        select distinct unnest(array[entity_id, other_id]) from ledger_data.merges
        where tenant_id = r.tenant_id and record_no > coalesce(r.merges_no, 0) and scopes <@ r.scopes
    );
begin
    v_ids := ledger_data.same_entities(r, v_ids) || ledger_data.same_entities(r_now, v_ids);
    v_ids := array(
        select given.id from (select distinct unnest(v_ids) as id) given,
            ledger_data.canonical(r, given.id) earlier, ledger_data.canonical(r_now, given.id) later
        where earlier.id <> later.id
    );
    return array(
        select record_no from ledger_data.claims where tenant_id = r.tenant_id and subject_id = any(v_ids)
        union all
        select record_no from ledger_data.claims where tenant_id = r.tenant_id and object_id = any(v_ids)
    );
end
$$;
