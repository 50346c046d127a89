-- The chunks that state a current fact about an entity of which one of these passages states one too.
create function ledger_data.fact_links(r ledger_data.reading, p_chunk_nos bigint[])
returns table (seed_no bigint, name text, chunk_no bigint, documents bigint)
language plpgsql stable as $$
#variable_conflict use_column
declare
    c_hub constant integer := 60;  -- an entity with more claims links too much to tell anything
begin
    return query
    with stated as materialized (
        select seed, k.claim_no from unnest(p_chunk_nos) seed, ledger_data.claims_in(r, seed) k
    ), ends as (
        select array_agg(distinct s.seed) as seeds, id
        from ledger_data.live_claims(r, array(select claim_no from stated)) l
        join stated s using (claim_no), unnest(array[l.subject_id, l.object_id]) id
        where id is not null
        group by id
    ), touching as materialized (
        select seeds, id, unnest(claim_nos) as claim_no from ends, lateral (
            select array(select claim_no from ledger_data.claims_touching(r, id, c_hub + 1)) as claim_nos offset 0
        ) t
        where cardinality(claim_nos) <= c_hub
    ), live as materialized (
        select claim_no from ledger_data.live_claims(r, array(select claim_no from touching except select claim_no from stated))
        union all
        select claim_no from ledger_data.live_claims(r, array(select claim_no from stated))
    ), reached as (
        select t.seeds, t.id, array_agg(distinct c.chunk_no) as chunk_nos, count(distinct k.document_id) as documents
        from touching t,
            lateral (select * from ledger_data.claims where tenant_id = r.tenant_id and record_no = t.claim_no offset 0) k,
            lateral (
                select chunk_no from ledger_data.chunks
                where tenant_id = r.tenant_id and revision_no = k.revision_no and span_start < k.span_end
                    and span_end > k.span_start
                order by span_start limit 8
            ) c
        where t.claim_no in (select claim_no from live) is true
        group by 1, 2
    )
    select seed, coalesce((select e.name from ledger_data.entity_record(r, r.scopes, reached.id) e), reached.id), linked,
        reached.documents
    from reached, unnest(seeds) seed, unnest(chunk_nos) linked
    where linked <> seed;
end
$$;
