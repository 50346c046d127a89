-- The items that hold any of the terms, best first. Rounded, so that the order of a sum breaks no tie.
create function ledger_data.keyword_scores(r ledger_data.reading, p_kind text, p_rarities jsonb, p_mean_length float8)
returns table (item_no bigint, score float8)
language sql stable as $$
    select p.item_no, round(sum(ledger_data.bm25(t.rarity, p.frequency, p.length, p_mean_length)) * 1e9) / 1e9
    from (select key, value::float8 as rarity from jsonb_each(p_rarities) offset 0) t, lateral (
        select item_no, frequency, length from ledger_data.search_postings
        where tenant_id = r.tenant_id and kind = p_kind and term = t.key and scopes <@ r.scopes offset 0
    ) p
    group by 1
    order by 2 desc, 1
    offset 0
$$;
