-- A page of `proposed_pairs_after`, with both entities as a reviewer is shown them.
create or replace function ledger_data.merge_cases_after(
    p_for_review boolean, p_score float8, p_first text, p_second text, p_limit integer, p_quotes integer, p_margin integer
) returns table (
    for_review boolean, score float8, first_id text, second_id text, reason text, seen text, entity jsonb, into_entity jsonb
)
language plpgsql stable set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off
set extra_float_digits = 1 set timezone = 'UTC' as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
declare
    r ledger_data.reading := ledger_data.present();
    v_entity_id text;
    v_into_id text;
begin
    for for_review, score, first_id, second_id, reason, v_entity_id, v_into_id in
        select p.for_review, p.score, p.first_id, p.second_id, p.reason, p.entity_id, p.into_id
        from ledger_data.proposed_pairs_after(p_for_review, p_score, p_first, p_second, p_limit) p
    loop
        seen := ledger_data.pair_seen(r, v_entity_id, v_into_id);
        entity := ledger_data.shown_entity(r, v_entity_id, p_quotes, p_margin);
        into_entity := ledger_data.shown_entity(r, v_into_id, p_quotes, p_margin);
        return next;
    end loop;
end
$$;
