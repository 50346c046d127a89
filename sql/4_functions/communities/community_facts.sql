-- The facts that hold now about the members of these communities, or of all with a null. While the stored facts are
-- behind they come from the rules, so nothing that is built on them waits for a worker.
-- Where there is no audience, p_members stands in for the stored members: it lists each entity's communities.
create or replace function ledger_data.community_facts(
    r ledger_data.reading, p_audience_no bigint, p_community_nos bigint[], p_members jsonb default null
) returns table (
    community_no bigint, subject_id text, predicate text, object_id text, value jsonb, score float8, is_inside boolean,
    claim_ids text[], claim_nos bigint[], document_ids text[], unit text, is_contested boolean
)
language plpgsql stable as $$
#variable_conflict use_column
declare
    v_community_nos bigint[] := coalesce(p_community_nos, array(
        select community_no from ledger_data.communities where tenant_id = r.tenant_id and audience_no = p_audience_no
    ));
    v_wanted int8multirange := ledger_data.number_set(v_community_nos);
    v_subjects text[] := ledger_data.same_entities(r, array(
        select distinct entity_id from ledger_data.community_members
        where tenant_id = r.tenant_id and audience_no = p_audience_no and community_no = any(v_community_nos)
    ) || array(
        select jsonb_object_keys(p_members)
    ));
    -- The reading may be an audience's, which is narrower than the caller's.
    v_is_served boolean := ledger_data.is_served(r) and not exists (select from ledger_data.unstored_for(r));
    v_claim_nos bigint[] := array(
        select record_no from ledger_data.claims where not v_is_served and tenant_id = r.tenant_id and subject_id = any(v_subjects)
    );
begin
    return query
    select m.community_no, v.subject_id, v.predicate, v.object_id, v.value, v.score,
        coalesce(m.community_no = any(v.objects_communities), false), v.claim_ids, v.claim_nos, v.document_ids, v.unit,
        v.is_contested
    from (
        select f.subject_id, f.predicate, f.object_id, f.value, f.score, f.claim_ids, f.unit, f.is_contested, live.*, array(
            select community_no from ledger_data.community_members
            where tenant_id = r.tenant_id and audience_no = p_audience_no and entity_id = nullif(f.object_id, f.subject_id)
        ) || array(
            select jsonb_array_elements_text(p_members -> nullif(f.object_id, f.subject_id))::bigint
        ) as objects_communities
        from (
            select * from ledger_data.facts_in_store(r) where v_is_served and subject_id = any(v_subjects)
            union all
            select * from ledger_data.current_facts(r, v_claim_nos)
        ) f,
            lateral (
                select array_agg(c.record_no order by given.place) as claim_nos,
                    array_agg(c.document_id order by given.place) as document_ids
                from unnest(f.claim_ids) with ordinality given (id, place), lateral (
                    select record_no, document_id from ledger_data.claims where tenant_id = r.tenant_id and claim_id = given.id offset 0
                ) c
            ) live
        offset 0
    ) v,
        lateral (
            select community_no from ledger_data.community_members
            where tenant_id = r.tenant_id and audience_no = p_audience_no and entity_id = v.subject_id
            union all
            select jsonb_array_elements_text(p_members -> v.subject_id)::bigint
            offset 0
        ) m
    where v_wanted @> m.community_no;
end
$$;
