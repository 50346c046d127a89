-- A page of the merge proposals. Those that only a reviewer can decide come first, and then the likeliest.
-- A row's key is its first four columns. A pair that was proposed under several ids shows only in its first place.
create or replace function ledger_data.proposed_pairs_after(
    p_for_review boolean, p_score float8, p_first text, p_second text, p_limit integer
) returns table (
    for_review boolean, score float8, first_id text, second_id text,
    basis text, entity_id text, name text, into_id text, into_name text, type text, reason text
)
language plpgsql stable set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.present();
    v_ours text[];
    v_ids text[];
begin
    while p_limit > 0 loop
        select s.*, o.* into for_review, score, first_id, second_id, basis, entity_id, name, into_id, into_name, type, reason
        from (
            select state = 'review' as is_for_review, score, entity_id as low_id, other_id as high_id, basis
            from ledger_data.merge_proposals m
            where tenant_id = r.tenant_id and scopes <@ r.scopes and score > '-infinity'
                and (state = 'review', score, entity_id, other_id) < (p_for_review, p_score, p_first, p_second)
                and exists (select from ledger_data.proposed_pair(r, m.entity_id, m.other_id, m.basis) offset 0)
            order by state = 'review' desc, score desc, entity_id desc, other_id desc
            limit 1
        ) s, ledger_data.proposed_pair(r, s.low_id, s.high_id, s.basis) o;
        exit when not found;
        p_for_review := for_review;
        p_score := score;
        p_first := first_id;
        p_second := second_id;
        v_ours := ledger_data.same_entities(r, array[p_first]);
        v_ids := v_ours || ledger_data.same_entities(r, array[p_second]);
        continue when exists (
            select from ledger_data.merge_proposals
            where tenant_id = r.tenant_id and entity_id = any(v_ids) and other_id = any(v_ids) and scopes <@ r.scopes
                and (entity_id = any(v_ours)) <> (other_id = any(v_ours))
                and (state = 'review', score, entity_id, other_id) > (p_for_review, p_score, p_first, p_second)
        );
        p_limit := p_limit - 1;
        return next;
    end loop;
end
$$;
