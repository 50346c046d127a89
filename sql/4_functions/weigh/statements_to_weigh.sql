-- For each fact that the caller may see, who said what and when it counted, as rows in the order of Python's `Saying`.
-- News and a source's own word have already cut the terms short. Times are seconds since now, and end there.
-- The JSON is text, since the driver would read some of its floats as exact decimals.
create or replace function ledger_data.statements_to_weigh(p_weights jsonb)
returns table (is_single boolean, accept_at float8, statements text, rejected_sources text[])
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.present();
    v_has_preferences boolean := exists (select from ledger_data.preferences where tenant_id = r.tenant_id);
begin
    return query
    select (f.claims[1]).is_single, (f.claims[1]).accept_at,
        (
            select coalesce(json_agg(json_build_array(
                k.source_id, k.value_key, k.is_denial, c.confidence, w.decay, k.reviewed,
                case when v_has_preferences then (select place::text from ledger_data.preference(r, k.claim_no)) end,
                case when not ledger_data.is_table_row(k.claim_id, k.extractor_version)
                    then c.revision_no end,
                array(
                    select array[date_part('epoch', lower(term) - r.valid_at), date_part('epoch', upper(term) - r.valid_at)]
                    from unnest(
                        coalesce(w.terms, tstzmultirange(tstzrange(w.start_at, null) * tstzrange(null, w.ends_at)))
                        * tstzmultirange(tstzrange(null, least(r.valid_at, w.expires_at, k.outdated_at)))
                    ) term
                )
            ) order by k.claim_no), '[]')::text
            from ledger_data.reweighed(r, f.claims, p_weights, true) side, unnest(side.claims) w, lateral (select (w.known).*) k,
                lateral (
                    select confidence, revision_no from ledger_data.claims
                    where tenant_id = r.tenant_id and record_no = k.claim_no offset 0
                ) c
            where k.stance <> 'implied'
        ),
        array(select distinct k.source_id from unnest(f.claims) k where k.state = 'rejected' and p_weights ? k.source_id)
    from ledger_data.claims_to_weigh(r) f;
end
$$;
call ledger_data.expose('ledger_data.statements_to_weigh', '{ledger_service}');
