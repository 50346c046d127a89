-- The facts that hold now about the members of these communities, or of all with a null. They come from the rules,
-- not from the stored facts, so nothing that is built on them waits for a worker.
create or replace function ledger_data.community_facts(r ledger_data.reading, p_audience_no bigint, p_community_nos bigint[])
returns table (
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
    ));
    v_claim_nos bigint[] := array(
        select record_no from ledger_data.claims where tenant_id = r.tenant_id and subject_id = any(v_subjects)
    );
begin
    return query
    select m.community_no, v.subject_id, v.predicate, (v.fact).object_id, (v.fact).value, (v.fact).score,
        coalesce(m.community_no = any(v.objects_communities), false), (v.fact).claim_ids, v.claim_nos, v.document_ids,
        (v.fact).unit, (v.fact).is_contested
    from (
        select v.subject_id, v.predicate, v.fact, live.*, array(
            select community_no from ledger_data.community_members
            where tenant_id = r.tenant_id and audience_no = p_audience_no
                and entity_id = nullif((v.fact).object_id, v.subject_id)
        ) as objects_communities
        from ledger_data.judged_values(r, v_claim_nos) v,
            lateral (
                select array_agg((c.known).claim_no) as claim_nos, array_agg((c.known).document_id) as document_ids
                from unnest(v.claims) c where c.status = 'live'
            ) live
        where v.status = 'current'
        offset 0
    ) v,
        lateral (
            select community_no from ledger_data.community_members
            where tenant_id = r.tenant_id and audience_no = p_audience_no and entity_id = v.subject_id offset 0
        ) m
    where v_wanted @> m.community_no;
end
$$;
