-- Those of these merges that have not been undone.
create or replace function ledger_data.standing_merges(p_tenant text, p_merge_nos bigint[]) returns bigint[]
language plpgsql stable as $$
declare
    r ledger_data.reading := ledger_data.whole_reading(p_tenant);
    v_ids text[] := array(select entity_id from ledger_data.merges where tenant_id = p_tenant and record_no = any(p_merge_nos));
begin
    return array(
        select merge_no from ledger_data.merge_history(r, r.scopes, v_ids) where stands intersect select unnest(p_merge_nos)
    );
end
$$;
