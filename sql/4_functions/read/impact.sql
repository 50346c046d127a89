create or replace function ledger.impact(kind text, id text, valid_at timestamptz default null)
returns setof ledger_data.fact_change
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
declare
    r ledger_data.reading := ledger_data.reading_for(ledger.tenant(), ledger.scopes(), valid_at);
    r_after ledger_data.reading := r;
    r_promoting ledger_data.reading;
    v_ids text[];
    v_named_nos bigint[];
    v_undone bigint[];
    v_parted text[];
    v_targeted bigint[];
    v_before bigint[];
    v_after bigint[];
begin
    if r.tenant_id is null then
        return;
    end if;
    v_ids := id || ledger_data.copies_of(r.tenant_id, r.scopes, kind, array[id]);
    v_targeted := ledger_data.require_targets(r.tenant_id, kind, v_ids);
    -- The workers' merges go with their grounds, and that changes the facts of the entities that they joined.
    if r.merges_no is not null then
        v_named_nos := array(select unnest(ledger_data.targeted_by_products(r.tenant_id, kind, t)) from unnest(v_ids) t);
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
    v_before := ledger_data.fellow_claims(r, v_targeted || array(
        select record_no from ledger_data.claims where tenant_id = r.tenant_id and subject_id = any(v_parted)
        union
        select record_no from ledger_data.claims where tenant_id = r.tenant_id and object_id = any(v_parted)
    ));
    v_after := array(select unnest(v_before) except select unnest(v_targeted));
    -- Claims that lose their support return to candidate, and what they had ended comes back.
    r_promoting := r_after;
    r_promoting.is_per_claim := true;
    v_after := array(
        select unnest(v_after)
        except
        select claim_no from unnest(ledger_data.promotions(r_promoting, v_after, ledger_data.verdicts(r_promoting, v_before)))
        where state = 'candidate'
    );
    return query select * from ledger_data.compare_facts(r, v_before, r_after, v_after);
end
$$;
comment on function ledger.impact is
    'What would fall or change if this claim, document, source or extractor (version) were retracted.';
call ledger_data.expose('ledger.impact', '{public}');
