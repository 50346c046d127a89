-- Judges these claims in each of their views, and replaces their stored rows. They must be whole facts, or what
-- `unfinished_claims` leaves of long ones. Returns the claims whose versions are now stored differently.
-- Needs the `project` lock, and a reading that holds all scopes.
create or replace function ledger_data.store_facts(
    r ledger_data.reading, p_claim_nos bigint[], p_seen_no bigint, p_are_long boolean default false
) returns bigint[]
language plpgsql as $$
declare
    v_views ledger_data.planned_view[] := ledger_data.claim_views(r, p_claim_nos);
    v_shape bigint := ledger_data.shape_of(r);
    v_sides ledger_data.whole_side[];
    v_versions ledger_data.version_row[];
    v_spans ledger_data.stored_spans[];
    v ledger_data.planned_view;
begin
    perform ledger_data.unstore_facts(r.tenant_id, p_claim_nos, p_with_versions => false);
    perform ledger_data.store_views(r.tenant_id, v_views);
    for v in select * from unnest(v_views) where kind = 'stored' loop
        r.scopes := v.scopes;
        v_sides := ledger_data.judged_sides(r, v.claim_nos, p_to_store => true);
        insert into ledger_data.stored_facts select * from ledger_data.fact_rows(r, v_sides);
        insert into ledger_data.stored_lineage select * from ledger_data.lineage_rows(r, v_sides);
        insert into ledger_data.stored_conflicts select * from ledger_data.conflict_rows(r, v_sides);
        v_versions := v_versions || array(select n::ledger_data.version_row from ledger_data.version_rows(r, v_sides) n);
        select v_spans || array_agg(s::ledger_data.stored_spans) into v_spans from ledger_data.span_rows(r, v_sides) s;
    end loop;
    insert into ledger_data.stored_spans
    select r.tenant_id, claim_no, r.valid_at, min(holds_until), min(expire_at), min(decay_at), p_seen_no, v_shape,
        p_are_long or bool_or(is_long)
    from unnest(v_spans) group by claim_no;
    return ledger_data.store_versions(r.tenant_id, p_claim_nos, v_versions);
end
$$;
