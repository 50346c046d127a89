-- What retracting a target would change. With p_most_claims, it judges only the facts that `first_facts` gives.
-- The first row has no change. It says how many claims the target has, how many of those were judged, and whether all
-- facts were, which includes those that an undone merge would change.
create or replace function ledger_data.retraction_changes(p_kind text, p_id text, p_valid_at timestamptz, p_most_claims integer)
returns table (claims integer, claims_judged integer, is_whole boolean, changed ledger_data.fact_change)
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
declare
    r ledger_data.reading := ledger_data.reading_for(ledger.tenant(), ledger.scopes(), p_valid_at);
    r_after ledger_data.reading := r;
    r_promoting ledger_data.reading;
    v_ids text[];
    v_named_nos bigint[];
    v_undone bigint[];
    v_parted text[];
    v_targeted bigint[];
    v_touched bigint[];
    v_before bigint[];
    v_after bigint[];
begin
    if r.tenant_id is null then
        return;
    end if;
    v_ids := p_id || ledger_data.copies_of(r.tenant_id, r.scopes, p_kind, array[p_id]);
    v_targeted := ledger_data.require_targets(r.tenant_id, p_kind, v_ids);
    -- The workers' merges go with their grounds, and that changes the facts of the entities that they joined.
    if r.merges_no is not null then
        v_named_nos := array(select unnest(ledger_data.targeted_by_products(r.tenant_id, p_kind, t)) from unnest(v_ids) t);
        v_named_nos := array(
            select record_no from ledger_data.entities
            where tenant_id = r.tenant_id and record_no = any(v_named_nos) and scopes <@ r.scopes
        );
        v_named_nos := ledger_data.groundless_merges(r.tenant_id, v_named_nos, p_is_preview => true);
        select array_agg(record_no), array_agg(entity_id) into v_undone, v_parted from ledger_data.merges
        where tenant_id = r.tenant_id and record_no = any(v_named_nos) and scopes <@ r.scopes;
        v_parted := ledger_data.same_entities(r, v_parted);
        r_after.replayed_ids := (select jsonb_object_agg(part, part) from unnest(v_parted) part) || coalesce((
            select jsonb_object_agg(m.entity_id, m.canonical_id) from ledger_data.replay_merges(r, r.scopes, v_parted, v_undone) m
        ), '{}');
    end if;
    v_touched := v_targeted || array(
        select record_no from ledger_data.claims where tenant_id = r.tenant_id and subject_id = any(v_parted) and scopes <@ r.scopes
        union
        select record_no from ledger_data.claims where tenant_id = r.tenant_id and object_id = any(v_parted) and scopes <@ r.scopes
    );
    v_before := case when p_most_claims is null then ledger_data.fellow_claims(r, v_touched)
        else ledger_data.first_facts(r, v_touched, p_most_claims) end;
    v_after := array(select unnest(v_before) except select unnest(v_targeted));
    claims := (select count(distinct n) from unnest(v_targeted) n);
    claims_judged := (select count(distinct n) from unnest(v_before) n) - cardinality(v_after);
    is_whole := claims_judged = claims and not exists (select unnest(v_touched) except select unnest(v_before));
    return next;
    -- Claims that lose their support return to candidate, and what they had ended comes back.
    r_promoting := r_after;
    r_promoting.is_per_claim := true;
    v_after := array(
        select unnest(v_after)
        except
        select claim_no from unnest(ledger_data.promotions(r_promoting, v_after, ledger_data.verdicts(r_promoting, v_before)))
        where state = 'candidate'
    );
    return query
    select null::integer, null::integer, null::boolean, row(c.*)::ledger_data.fact_change
    from ledger_data.compare_facts(r, v_before, r_after, v_after) c;
end
$$;
call ledger_data.expose('ledger_data.retraction_changes', '{public}');
