-- For each community that still has a relation inside it: its extract, and the model's summary if that may be served.
-- It may while every claim that went into it is live here, in a fact that still reads the same.
create or replace function ledger_data.community_digests(
    r ledger_data.reading, p_audience_no bigint, p_community_nos bigint[], p_members jsonb default null
) returns table (
    community_no bigint, size integer, rank integer, title text, findings jsonb, sentences jsonb, basis text,
    written ledger_data.summaries
)
language sql stable as $$
    select g.community_no, e.size, (select count(distinct id)::integer from unnest(g.documents) d, unnest(d::text[]) id),
        e.title, g.findings, k.sentences, k.basis, (
            select row(s.*)::ledger_data.summaries from ledger_data.summaries s
            where s.tenant_id = r.tenant_id and s.audience_no = p_audience_no and s.community_no = g.community_no
                and k.sentences @> s.inputs
        )
    from (
        select community_no,
            array_agg(subject_id) filter (where is_inside) || array_agg(object_id) filter (where is_inside) as ids,
            array_agg(subject) filter (where is_inside) || array_agg(object) filter (where is_inside) as names,
            array_agg(document_ids::text) filter (where is_inside) as documents,
            jsonb_agg(jsonb_build_object('text', sentence || '.', 'claim_ids', claim_ids[:3]) order by place)
                filter (where place <= 10) as findings,
            jsonb_agg(jsonb_build_object('sentence', sentence, 'ids', claim_ids, 'nos', claim_nos)) as statements
        from ledger_data.community_statements(r, p_audience_no, p_community_nos, p_members)
        group by community_no
        having bool_or(is_inside)
    ) g,
        lateral (
            select count(*)::integer as size,
                array_to_string((array_agg(name order by degree desc, id collate "C"))[:3], ', ') as title
            from (select id, name, count(*) as degree from unnest(g.ids, g.names) m (id, name) group by 1, 2) members
        ) e,
        lateral (
            select jsonb_object_agg(id, s.sentence) as sentences, md5(array_agg(no order by no)::text) as basis
            from jsonb_to_recordset(g.statements) s (sentence text, ids text[], nos bigint[]), unnest(s.ids, s.nos) c (id, no)
        ) k
$$;
