-- Those facts as sentences, with the names that the audience may see. Place 1 is a community's strongest: relations
-- among its members come first, then the higher score, then the better connected ends.
create or replace function ledger_data.community_statements(
    r ledger_data.reading, p_audience_no bigint, p_community_nos bigint[], p_members jsonb default null
) returns table (
    community_no bigint, place bigint, sentence text, subject_id text, object_id text, subject text, object text,
    is_inside boolean, claim_ids text[], claim_nos bigint[], document_ids text[]
)
language sql stable as $$
    with facts as materialized (
        select * from ledger_data.community_facts(r, p_audience_no, p_community_nos, p_members)
    ), names as materialized (
        select jsonb_object_agg(id, left(coalesce((select name from ledger_data.entity_record(r, r.scopes, id)), id), 256)) as by_id
        from (select subject_id from facts union select object_id from facts where object_id is not null) e (id)
    ), degrees as materialized (
        select jsonb_object_agg(id, degree) as by_id from (
            select id, count(*) as degree
            from (select distinct subject_id, predicate, object_id from facts where object_id is not null) f,
                unnest(array[subject_id, object_id]) id
            group by id
        ) counted
    )
    select community_no,
        row_number() over (
            partition by community_no
            order by is_inside desc, round(score::numeric, 2) desc, degree desc, claim_ids[1] collate "C"
        ),
        concat_ws(
            ' ', subject, lower(translate(predicate, '_', ' ')), coalesce(object, left(value #>> '{}', 400)), unit,
            case when is_contested then '(contested)' end
        ),
        subject_id, object_id, subject, object, is_inside, claim_ids, claim_nos, document_ids
    from (
        select f.*, (select by_id from names) ->> subject_id as subject, (select by_id from names) ->> object_id as object,
            coalesce(((select by_id from degrees) -> subject_id)::integer, 0)
                + coalesce(((select by_id from degrees) -> object_id)::integer, 0) as degree
        from facts f
    ) named
$$;
