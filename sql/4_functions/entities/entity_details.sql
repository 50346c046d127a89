-- An entity as the caller sees it, with its descriptions, and the condensed ones whose every source they may see
-- and still stands. No row for an entity that is hidden, withdrawn or missing.
create or replace function ledger_data.entity_details(p_entity_id text, p_limit integer)
returns table (entity_id text, name text, type text, merged_ids text[], descriptions jsonb, condensed jsonb)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.present();
    v_id text := (select id from ledger_data.canonical(r, p_entity_id));
    v_ids text[] := array(select id from ledger_data.members(r, v_id) where ledger_data.is_mentioned(r, id) order by 1);
begin
    return query
    select v_id, coalesce(named.name, v_id), named.type, array_remove(v_ids, v_id),
        (select coalesce(jsonb_agg(ledger_data.citable(e)), '[]') from ledger_data.standing_descriptions(r, v_ids, p_limit) e),
        (select coalesce(jsonb_agg(jsonb_build_object(
                'scopes', d.scopes, 'text', d.description, 'cited_nos', d.cited_nos, 'sources', s.sources
            )), '[]')
            from ledger_data.entity_descriptions d, lateral (
                select jsonb_agg(ledger_data.citable(row(e.*))) as sources from ledger_data.entities e
                where e.tenant_id = r.tenant_id and e.record_no = any(d.source_nos) and e.scopes <@ r.scopes
                    and array_position(v_ids, e.entity_id) is not null and ledger_data.record_stands(row(e.*))
            ) s
            where d.tenant_id = r.tenant_id and d.entity_id = v_id and d.scopes <@ r.scopes
                and jsonb_array_length(s.sources) = cardinality(d.source_nos))
    from (select) one left join ledger_data.entity_record(r, r.scopes, v_id) named on true
    where v_ids <> '{}';
end
$$;
call ledger_data.expose('ledger_data.entity_details', '{ledger_service, ledger_worker}');
