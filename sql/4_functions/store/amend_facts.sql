-- Stores again those facts, among these whole ones, that have many claims and few changes. That costs a few queries for
-- each fact, and spares the finished part of its history. Needs what `store_facts` needs.
-- Returns all the claims of those facts, and the ones whose versions are now stored differently.
create or replace function ledger_data.amend_facts(
    r ledger_data.reading, p_claim_nos bigint[], p_changed_nos bigint[], out claim_nos bigint[], out rewritten_nos bigint[]
)
language plpgsql as $$
declare
    v_shape bigint := ledger_data.shape_of(r);
    v_spans ledger_data.stored_spans[] := array(
        select row(s.*)::ledger_data.stored_spans from ledger_data.stored_spans s
        where tenant_id = r.tenant_id and claim_no = any(p_claim_nos)
    );
    v_given int8multirange := ledger_data.number_set(p_changed_nos);
    v_seen int8multirange := '{}';
    v_fact bigint[];
    v_changed bigint[];
    v_unfinished bigint[];
    v_rewritten bigint[];
    v_to_store bigint[];
    v_span_nos bigint[];
    s ledger_data.stored_spans;
begin
    for s in select * from unnest(v_spans) where is_long and shape = v_shape and holds_from <= r.valid_at loop
        continue when v_seen @> s.claim_no;  -- A fact may have a span for each view.
        v_fact := ledger_data.fellow_claims(r, array[s.claim_no]);
        v_seen := v_seen + ledger_data.number_set(v_fact);
        v_changed := array(select n from unnest(v_fact) n where v_given @> n);
        -- More jobs are likely to follow such a one. They pass over a fact that was stored whole.
        continue when cardinality(v_changed) > 100;
        claim_nos := claim_nos || v_fact;
        v_unfinished := (ledger_data.unfinished_claims(r, v_fact, v_changed, s.holds_from)).claim_nos;
        v_rewritten := ledger_data.amend_past(r, v_unfinished, v_changed, s.holds_from);
        rewritten_nos := rewritten_nos || v_rewritten;
        if v_rewritten is null then
            v_to_store := v_to_store || v_unfinished;
            v_span_nos := v_span_nos || array(select claim_no from unnest(v_spans) intersect select unnest(v_fact));
        end if;
    end loop;
    if v_to_store is not null then
        delete from ledger_data.stored_spans where tenant_id = r.tenant_id and claim_no = any(v_span_nos);
        rewritten_nos := rewritten_nos || ledger_data.store_facts(r, v_to_store, p_seen_no => null, p_are_long => true);
    end if;
end
$$;
