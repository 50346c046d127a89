-- The chunks that state a current fact about an entity of which one of these passages states one too.
create or replace function ledger_data.fact_links(r ledger_data.reading, p_chunk_nos bigint[])
returns table (seed_no bigint, name text, chunk_no bigint, documents bigint)
language plpgsql stable as $$
#variable_conflict use_column
declare
    c_hub constant integer := 60;  -- an entity with more claims links too much to tell anything
    c_most_judged constant integer := 100;
begin
    return query
    with ends as (
        select e.id, array_agg(seed) as seeds, array_agg(k.claim_no) as stated
        from unnest(p_chunk_nos) seed, ledger_data.claims_in(r, seed) k,
            lateral (select unnest(array[k.subject_id, k.object_id]) as id) given,
            ledger_data.canonical(r, given.id) e
        where given.id is not null
        group by e.id
    ), shared as materialized (
        -- Judging is the dear part. So the rarest entities go first, without those whose claims are all in one document.
        select * from (
            select id, seeds, stated, touching, sum(cardinality(touching)) over (order by cardinality(touching), id) as total
            from ends, lateral (
                select array_agg(claim_no) as touching, min(document_id) <> max(document_id) as leads_on
                from ledger_data.claims_touching(r, id, c_hub + 1)
            ) t
            where cardinality(touching) <= c_hub and leads_on
        ) running
        where total <= c_most_judged
    ), live as materialized (
        select ledger_data.number_set(array(
            select ledger_data.live_claims(r, array(
                select c.record_no from ledger_data.claims c left join ledger_data.predicate_rules(r, c.predicate) p on true
                where c.tenant_id = r.tenant_id and c.record_no = any(array(select unnest(touching) from shared))
                    -- Nor is a hub's long history judged for the sake of one link.
                    and (not ledger_data.is_single(p.is_single, c.coined_cardinality) or not exists (
                        select from ledger_data.claims
                        where tenant_id = r.tenant_id and subject_id = c.subject_id and predicate = c.predicate
                            and scopes <@ r.scopes
                        offset c_hub
                    ))
            ))
        )) as claim_nos
    )
    select seed, named.name, linked, reached.documents
    from shared, live,
        lateral (
            select array_agg(distinct c.chunk_no) as chunk_nos, count(distinct k.document_id) as documents
            from ledger_data.claims k, lateral (
                select chunk_no from ledger_data.chunks
                where tenant_id = r.tenant_id and revision_no = k.revision_no and span_start < k.span_end
                    and span_end > k.span_start
                order by span_start limit 8
            ) c
            where k.tenant_id = r.tenant_id and k.record_no = any(touching) and live.claim_nos @> k.record_no
        ) reached,
        lateral (select coalesce((select e.name from ledger_data.entity_record(r, r.scopes, id) e), id) as name offset 0) named,
        lateral (select distinct seed from unnest(seeds, stated) s (seed, claim_no) where live.claim_nos @> claim_no) stating,
        unnest(reached.chunk_nos) linked
    where linked <> seed;
end
$$;
