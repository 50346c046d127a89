-- What one community's summary is made from, and that summary if it is up to date. No row if the community is gone.
create or replace function ledger_data.summary_material(p_audience_no bigint, p_community_no bigint, p_now timestamptz)
returns table (basis text, "position" bigint, is_chosen boolean, children bigint[], written jsonb, statements jsonb)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.audience_reading(p_audience_no, p_now);
begin
    return query
    select d.basis, ledger_data.last_position(r.tenant_id), ledger_data.chosen_levels(r) <> '{}',
        array(
            select c.community_no from ledger_data.communities c
            where c.tenant_id = r.tenant_id and c.audience_no = p_audience_no and c.parent_no = p_community_no
            order by c.rank desc, c.size desc, c.community_no
        ),
        case when (d.written).basis = d.basis then to_jsonb(d.written) end,
        (
            select jsonb_agg(jsonb_build_object(
                'sentence', s.sentence, 'claim_ids', s.claim_ids[:3],
                'document_ids', s.document_ids || named.document_ids, 'entity_ids', named.entity_ids
            ) order by s.place)
            from ledger_data.community_statements(r, p_audience_no, array[p_community_no]) s,
                -- A name can come from a document that none of the claims cites, and so can the id of a merged entity.
                lateral (
                    select array_remove(array_agg(e.entity_id), null) as entity_ids,
                        array_remove(array_agg(case when e.entity_id is not null then e.document_id else coalesce(
                            (select document_id from ledger_data.claims where tenant_id = r.tenant_id and subject_id = id limit 1),
                            (select document_id from ledger_data.claims where tenant_id = r.tenant_id and object_id = id limit 1)
                        ) end), null) as document_ids
                    from unnest(array[s.subject_id, s.object_id]) id
                    left join ledger_data.entity_record(r, r.scopes, id) e on true
                    where id is not null
                ) named
        )
    from ledger_data.community_digests(r, p_audience_no, array[p_community_no]) d;
end
$$;
call ledger_data.expose('ledger_data.summary_material', '{ledger_worker}');
