-- The caller's lists for these terms and keys, each with the size of its kind's index. A list that is too long to be
-- worth reading has a count and no entries: a key's, which then tells nothing, or that of a common term beside a rarer one.
create or replace function ledger_data.postings(p_terms text[], p_keys text[])
returns table (kind text, term text, items bigint, entries bytea, all_items bigint, mean_length float8)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    c_most_of_a_key constant integer := 500;
    c_always_read constant integer := 2000;
    c_most_of_a_term constant integer := 50000;
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
begin
    return query
    select t.kind, l.term collate "default", l.items,
        case when l.items <= case when l.is_key then c_most_of_a_key else greatest(
            least(t.items / 2, c_most_of_a_term), c_always_read, min(l.items) filter (where not l.is_key) over (partition by t.kind)
        ) end then (
            select string_agg(p.entries, '') from ledger_data.search_postings p
            where p.tenant_id = v_tenant and p.kind = t.kind and p.term = l.term and p.scopes <@ v_scopes
        ) end,
        t.items, t.mean_length
    from (
        select kind, sum(items)::bigint as items, greatest(sum(length) / sum(items), 1)::float8 as mean_length
        from ledger_data.search_totals where tenant_id = v_tenant and scopes <@ v_scopes group by kind
    ) t, lateral (
        select p.term, sum(octet_length(p.entries)) / 16 as items, p.term <> all(p_terms) as is_key
        from ledger_data.search_postings p
        where p.tenant_id = v_tenant and p.kind = t.kind and p.term = any(p_terms || p_keys) and p.scopes <@ v_scopes
        group by p.term
    ) l;
end
$$;
call ledger_data.expose('ledger_data.postings', '{ledger_analyst, ledger_service, ledger_worker}');
