-- The reading, with the cluster of this id worked out once, so that its claims need no replay each. A null id stands for
-- every cluster that has changed since the reading's ledger time.
create or replace function ledger_data.replaying(r ledger_data.reading, p_entity_id text) returns ledger_data.reading
language plpgsql stable as $$
declare
    v_ids text[] := array[p_entity_id];
begin
    if r.merges_no is null or r.known_at is null then
        return r;
    elsif p_entity_id is null then
        v_ids := array(
            select entity_id from ledger_data.merges where tenant_id = r.tenant_id and record_no > r.merges_no
            union
            select other_id from ledger_data.merges where tenant_id = r.tenant_id and record_no > r.merges_no
            union
            select entity_id from ledger_data.cluster_members where tenant_id = r.tenant_id and merge_no > r.merges_no
        );
    end if;
    r.replayed_ids := (select jsonb_object_agg(entity_id, canonical_id) from ledger_data.replay_merges(r, r.scopes, v_ids));
    return r;
end
$$;
